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

// A block takes one sample. Its vectors lie in shared memory, one place further apart than they
// are long, so that threads on different vectors read different banks.
constexpr unsigned interaction_threads = 128;

inline std::size_t interaction_bytes(const Interaction& mix) {
  return sizeof(float) * Interaction::most_vectors *
         (mix.embedded.width + 1 + Interaction::most_vectors);
}

template <class Element>
SHAKEDOWN_DEVICE void load_vectors(const Interaction& mix, float* vectors) {
  const auto width = static_cast<unsigned>(mix.embedded.width);
  for (unsigned i = device::warp_index(); i < Interaction::most_vectors;
       i += interaction_threads / device::warp_lanes) {
    for (unsigned at = device::lane_index(); at < width; at += device::warp_lanes) {
      vectors[i * (width + 1) + at] = i == 0 ? mix.features.get<Element>(blockIdx.x, at)
                                      : i < mix.vectors() ? mix.embedded.of(blockIdx.x, i - 1)[at]
                                                          : 0.0F;
    }
  }
}

// A lane has one vector, and its warp a quarter of the others.
template <class Element>
struct Interact {
  static constexpr unsigned threads = interaction_threads;
  static constexpr unsigned each = Interaction::most_vectors * device::warp_lanes / threads;
  Interaction mix;

  SHAKEDOWN_DEVICE void operator()() const {
    auto* vectors = device::shared_memory<float>();
    load_vectors<Element>(mix, vectors);
    __syncthreads();
    const auto width = static_cast<unsigned>(mix.embedded.width);
    const unsigned j = device::lane_index();
    const unsigned first = device::warp_index() * each;
    float sums[each] = {};
    for (unsigned at = 0; at < width; ++at) {
      const float own = vectors[j * (width + 1) + at];
#pragma unroll
      for (unsigned k = 0; k < each; ++k)
        sums[k] = fmaf(own, vectors[(first + k) * (width + 1) + at], sums[k]);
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
      for (unsigned j = 0; j < most; ++j) column[j] = vectors[j * (width + 1) + at];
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
