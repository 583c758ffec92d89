// The kernels that start, score and merge rows of the model.
#pragma once

#include "kernels/device/kernel.cuh"
#include "kernels/word2vec/ops.hpp"

namespace shakedown::word2vec::cuda {

using namespace device;

struct ModelKernel {
  static constexpr unsigned threads = 256;
  Shape shape;
  float* model;
  float* agreed;  // each row as it was last merged; null with one replica

  [[nodiscard]] SHAKEDOWN_DEVICE float product_in_warp(const float* a, const float* b) const {
    float sum = 0;
    for (std::size_t i = lane_index(); i < shape.stride(); i += warp_lanes) sum += a[i] * b[i];
    return warp_sum(sum);
  }
};

struct StartModel : ModelKernel {
  std::uint64_t key;
  std::size_t begin;
  std::size_t end;

  SHAKEDOWN_DEVICE void operator()() const {
    for (std::size_t i = begin + grid_thread(); i < end; i += grid_threads()) {
      model[i] = start_value(shape, key, i);
      if (agreed != nullptr) agreed[i] = model[i];
    }
  }
};

struct ScoreProbes : ModelKernel {
  const RowPair* probes;
  std::size_t count;
  float* scores;

  SHAKEDOWN_DEVICE void operator()() const {
    for (std::size_t i = grid_thread() / warp_lanes; i < count; i += grid_threads() / warp_lanes) {
      const float score = product_in_warp(model + probes[i].input * shape.stride(),
                                          model + probes[i].output * shape.stride());
      if (lane_index() == 0) scores[i] = score;
    }
  }
};

struct MergeKernel : ModelKernel {
  const MergedRow* rows;
  std::size_t count;
  float* own_changes;
  float* summed_changes;
  float* directions;  // of the input rows, and of the output rows
};

struct TakeChanges : MergeKernel {
  SHAKEDOWN_DEVICE void operator()() const {
    const std::size_t stride = shape.stride();
    for (std::size_t i = grid_thread(); i < 2 * stride; i += grid_threads()) {
      const float* column = agreed + i / stride * shape.words * stride + i % stride;
      float sum = 0;
      for (std::size_t word = 0; word < smaller(shape.words, +direction_rows); ++word)
        sum += column[word * stride];
      directions[i] = sum;
    }
    for (std::size_t row = grid_thread() / warp_lanes; row < count;
         row += grid_threads() / warp_lanes) {
      for (std::size_t i = lane_index(); i < stride; i += warp_lanes) {
        const std::size_t at = rows[row].row * stride + i;
        summed_changes[row * stride + i] = own_changes[row * stride + i] = model[at] - agreed[at];
      }
    }
  }
};

struct ApplyChanges : MergeKernel {
  bool is_last;

  SHAKEDOWN_DEVICE void operator()() const {
    const std::size_t stride = shape.stride();
    for (std::size_t row = grid_thread() / warp_lanes; row < count;
         row += grid_threads() / warp_lanes) {
      const MergedRow merged = rows[row];
      const float* stiff = directions + (merged.row < shape.words ? stride : 0);
      const float* summed = summed_changes + row * stride;
      const float overlap =
          overlap_of(product_in_warp(summed, stiff), product_in_warp(stiff, stiff));
      for (std::size_t i = lane_index(); i < stride; i += warp_lanes) {
        const std::size_t at = merged.row * stride + i;
        const float change = merged_change(merged, summed[i], stiff[i], overlap);
        agreed[at] += change;
        model[at] = is_last ? agreed[at] : model[at] + (change - own_changes[row * stride + i]);
      }
    }
  }
};

}  // namespace shakedown::word2vec::cuda
