// The state of a growing tree in a GPU's memory, as every kernel of a batch sees it.
#pragma once

#include "kernels/device/kernel.cuh"
#include "kernels/gbdt/cuda/layout.hpp"

namespace shakedown::gbdt::cuda {

using namespace device;

// The numbers that ranks combine or the host reads.
struct Totals {
  std::int64_t gradient_bounds[2];
  std::int64_t disagreements;  // histograms that did not add up
  std::int64_t summed_rows;
  std::int64_t moved_rows;
  Ops::LossTotals losses;
};

struct Growth {
  Rules rules;
  Batching batching;
  Layout layout;
  Batch batch;
  const FeatureCodes* features;
  Totals* totals;
  Node* tree;
  NodeRows* rows;           // by node
  std::int64_t* left_rows;  // by node: of all ranks, once they have been summed
  // By place in the batch: the running total of the work that the next kernel divides among blocks.
  std::int64_t* work_ends;
  std::int64_t* built;
  std::int64_t* kept;

  // Siblings share a place where one of them comes by subtraction.
  [[nodiscard]] SHAKEDOWN_DEVICE std::int64_t* built_histogram(std::size_t place) const {
    return built + (batching.subtracts(batch.level) ? place / 2 : place) * 2 * layout.plane();
  }

  [[nodiscard]] SHAKEDOWN_DEVICE std::int64_t* kept_histogram(int level, std::size_t node) const {
    return kept + batching.kept_place(level, node) * 2 * layout.plane();
  }

  [[nodiscard]] SHAKEDOWN_DEVICE Sums sums_of(std::int64_t g, std::int64_t h, Sums unit) const {
    return {static_cast<double>(g) * unit.g, static_cast<double>(h) * unit.h};
  }
  [[nodiscard]] SHAKEDOWN_DEVICE Sums unit() const {
    return unit_of(scales_of(totals->gradient_bounds));
  }

  [[nodiscard]] SHAKEDOWN_DEVICE std::int64_t all_work() const {
    return work_ends[batch.count - 1];
  }
  [[nodiscard]] SHAKEDOWN_DEVICE std::int64_t work_before(std::size_t place) const {
    return place == 0 ? 0 : work_ends[place - 1];
  }

  // The place in the batch that unit `work`, which is below all_work(), belongs to.
  [[nodiscard]] SHAKEDOWN_DEVICE std::size_t place_of(std::int64_t work) const {
    std::size_t place = 0;
    for (std::size_t step = batch.count / 2; step > 0; step /= 2) {
      if (work_ends[place + step - 1] <= work) place += step;
    }
    return place;
  }
};

// The base of kernels that run as one block with a thread for each node of the batch.
struct BatchKernel {
  static constexpr unsigned threads = batch_nodes;
  struct Shared {
    std::int64_t warp_totals[threads / warp_lanes];
  };
  Growth growth;

  [[nodiscard]] SHAKEDOWN_DEVICE bool has_node() const { return threadIdx.x < growth.batch.count; }
  [[nodiscard]] SHAKEDOWN_DEVICE std::size_t own_node() const {
    return growth.batch.first + threadIdx.x;
  }

  SHAKEDOWN_DEVICE void publish_work(std::int64_t work) const {
    const std::int64_t end = block_running_sum(work, shared_memory<Shared>()->warp_totals);
    if (has_node()) growth.work_ends[threadIdx.x] = end;
  }
};

}  // namespace shakedown::gbdt::cuda
