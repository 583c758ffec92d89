#pragma once

#include "kernels/device/kernel.cuh"
#include "kernels/nn/ops.hpp"

namespace shakedown::nn::kernels {

// A block covers 2^column_bits columns, and as many rows as its threads then allow.
template <class Kind, class... Types>
struct Apply {
  static constexpr unsigned threads = 256;
  Kind operation;
  std::size_t rows;
  std::size_t columns;
  unsigned column_bits;
  unsigned blocks_across;

  SHAKEDOWN_DEVICE void operator()() const {
    if constexpr (requires { operation.update; }) {
      if (operation.update.overflowed != nullptr && *operation.update.overflowed != 0) return;
    }
    const std::size_t column = (std::size_t{blockIdx.x % blocks_across} << column_bits) +
                               (threadIdx.x & ((1U << column_bits) - 1));
    if (column >= columns) return;
    const std::size_t block_rows = threads >> column_bits;
    for (std::size_t row = blockIdx.x / blocks_across * block_rows + (threadIdx.x >> column_bits);
         row < rows; row += gridDim.x / blocks_across * block_rows) {
      operation.template at<Types...>(row_for(operation, row), column);
    }
  }
};

// An operation whose rows are pairs of sample and slot.
struct AddAtomically {
  Scatter scatter;
  template <class Element>
  SHAKEDOWN_DEVICE void at(std::size_t pair, std::size_t column) const {
    const std::size_t sample = static_cast<unsigned>(pair) / static_cast<unsigned>(scatter.slots);
    const std::size_t slot = pair - sample * scatter.slots;
    float* to = static_cast<float*>(scatter.to.data) + scatter.places[pair] * scatter.to.stride;
    atomicAdd(to + column, scatter.from.get(sample, slot * scatter.width + column));
  }
};

// SumColumns with a warp for each column. A lone thread would wait for thousands of loads in turn.
struct SumInWarps {
  static constexpr unsigned threads = device::warp_lanes;
  SumColumns columns;

  SHAKEDOWN_DEVICE void operator()() const {
    float sum = 0;
    for (std::size_t row = threadIdx.x; row < columns.rows; row += threads)
      sum += columns.from.get(row, blockIdx.x);
    sum = device::warp_sum(sum);
    if (threadIdx.x == 0) columns.to.set(0, blockIdx.x, sum);
  }
};

// A block takes one sample. Its vectors lie in shared memory, an odd number of quads apart, so that
// threads on different vectors read different banks.
constexpr unsigned interaction_threads = 128;
constexpr unsigned vectors_of_warp =
    Interaction::most_vectors * device::warp_lanes / interaction_threads;

// The widest load from shared memory.
struct alignas(16) Quad {
  float values[4];
};

SHAKEDOWN_PORTABLE unsigned vector_stride(const Interaction& mix) {
  return round_up(static_cast<unsigned>(mix.embedded.width), 8U) + 4;
}

inline std::size_t interaction_bytes(const Interaction& mix) {
  return sizeof(float) * Interaction::most_vectors *
         (vector_stride(mix) + Interaction::most_vectors);
}

// A warp loads its vectors together, so that the waits overlap. Zeros fill up the last quad.
template <class Element>
SHAKEDOWN_DEVICE void load_vectors(const Interaction& mix, float* vectors) {
  const auto width = static_cast<unsigned>(mix.embedded.width);
  const unsigned first = device::warp_index() * vectors_of_warp;
  const float* sources[vectors_of_warp];
#pragma unroll
  for (unsigned k = 0; k < vectors_of_warp; ++k) {
    const unsigned i = first + k;
    sources[k] = i > 0 && i < mix.vectors() ? mix.embedded.of(blockIdx.x, i - 1) : nullptr;
  }
#pragma unroll 1
  for (unsigned at = device::lane_index(); at < round_up(width, 4U); at += device::warp_lanes) {
    float values[vectors_of_warp];
#pragma unroll
    for (unsigned k = 0; k < vectors_of_warp; ++k)
      values[k] = at < width && sources[k] != nullptr ? sources[k][at] : 0.0F;
    if (first == 0 && at < width) values[0] = mix.features.get<Element>(blockIdx.x, at);
#pragma unroll
    for (unsigned k = 0; k < vectors_of_warp; ++k)
      vectors[(first + k) * vector_stride(mix) + at] = values[k];
  }
}

// A lane has one vector, and its warp a quarter of the others.
template <class Element>
struct Interact {
  static constexpr unsigned threads = interaction_threads;
  static constexpr unsigned each = vectors_of_warp;
  Interaction mix;

  SHAKEDOWN_DEVICE void operator()() const {
    load_vectors<Element>(mix, device::shared_memory<float>());
    __syncthreads();
    const auto* quads = device::shared_memory<Quad>();
    const unsigned apart = vector_stride(mix) / 4;
    const unsigned j = device::lane_index();
    const unsigned first = device::warp_index() * each;
    float sums[each] = {};
#pragma unroll 1
    for (unsigned at = 0; 4 * at < static_cast<unsigned>(mix.embedded.width); ++at) {
      const Quad own = quads[j * apart + at];
#pragma unroll
      for (unsigned k = 0; k < each; ++k) {
        const Quad other = quads[(first + k) * apart + at];
#pragma unroll
        for (unsigned i = 0; i < 4; ++i) sums[k] = fmaf(own.values[i], other.values[i], sums[k]);
      }
    }
#pragma unroll
    for (unsigned k = 0; k < each; ++k) {
      if (j < first + k && first + k < mix.vectors())
        mix.features.set<Element>(blockIdx.x, mix.column_of(first + k, j), sums[k]);
    }
  }
};

// A thread has one column of all the vectors, in registers.
template <class Element>
struct InteractBack {
  static constexpr unsigned threads = interaction_threads;
  static constexpr unsigned most = Interaction::most_vectors;
  Interaction mix;

  SHAKEDOWN_DEVICE void operator()() const {
    const auto width = static_cast<unsigned>(mix.embedded.width);
    auto* weights = device::shared_memory<float>();
    float* vectors = weights + most * most;
    load_vectors<Element>(mix, vectors);
    for (unsigned pair = threadIdx.x; pair < most * most; pair += threads) {
      const bool is_real = pair / most < mix.vectors() && pair % most < mix.vectors();
      weights[pair] = is_real ? mix.pair_gradient(blockIdx.x, pair / most, pair % most) : 0.0F;
    }
    __syncthreads();
    for (unsigned at = threadIdx.x; at < width; at += threads) {
      float column[most];
#pragma unroll
      for (unsigned j = 0; j < most; ++j) column[j] = vectors[j * vector_stride(mix) + at];
      for (unsigned i = 0; i < mix.vectors(); ++i) {
        float sum = 0;
#pragma unroll
        for (unsigned j = 0; j < most; ++j) sum = fmaf(weights[i * most + j], column[j], sum);
        if (i == 0) {
          mix.finish_dense<Element>(blockIdx.x, at, sum);
        } else {
          mix.embedding_gradient.set(blockIdx.x, (i - 1) * width + at, sum);
        }
      }
    }
  }
};

}  // namespace shakedown::nn::kernels
