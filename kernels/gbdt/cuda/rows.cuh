// The kernels that visit every row in order: gradients, margins and losses.
#pragma once

#include "kernels/gbdt/cuda/growth.cuh"

namespace shakedown::gbdt::cuda {

struct RowKernel {
  static constexpr unsigned threads = 256;
  Objective objective;
  float* margins;
  const float* labels;
  std::size_t rows;
  Totals* totals;
};

struct SetMargins : RowKernel {
  float margin;

  SHAKEDOWN_DEVICE void operator()() const {
    for (std::size_t row = grid_thread(); row < rows; row += grid_threads()) margins[row] = margin;
  }
};

struct BoundGradients : RowKernel {
  SHAKEDOWN_DEVICE void operator()() const {
    std::int32_t g = 0;
    std::int32_t h = 0;
    for (std::size_t row = grid_thread(); row < rows; row += grid_threads()) {
      const Gradient gradient = gradient_of(objective, margins[row], labels[row]);
      g = larger(g, bound_of(gradient.g));
      h = larger(h, bound_of(gradient.h));
    }
    g = warp_max(g);
    h = warp_max(h);
    if (lane_index() < 2)
      atomic_raise(&totals->gradient_bounds[lane_index()], lane_index() == 0 ? g : h);
  }
};

struct ListGradients : RowKernel {
  std::uint32_t round;
  RowGradient* list;

  SHAKEDOWN_DEVICE void operator()() const {
    const Scales scales = scales_of(totals->gradient_bounds);
    for (std::size_t row = grid_thread(); row < rows; row += grid_threads()) {
      list[row] = {static_cast<std::uint32_t>(row),
                   quantise(gradient_of(objective, margins[row], labels[row]), scales, round)};
    }
  }
};

template <class Code>
struct AddTree : RowKernel {
  // Rows go down together and without a branch, so that their loads overlap.
  static constexpr unsigned together = 4;
  const Node* tree;
  int depth;
  const FeatureCodes* features;
  const Code* columns;

  SHAKEDOWN_DEVICE void operator()() const {
    for (std::size_t first = grid_thread(); first < rows; first += together * grid_threads()) {
      std::uint32_t nodes[together] = {};
      for (int level = 0; level < depth; ++level) {
#pragma unroll
        for (unsigned i = 0; i < together; ++i) {
          nodes[i] = next_node(nodes[i], smaller(first + i * grid_threads(), rows - 1));
        }
      }
#pragma unroll
      for (unsigned i = 0; i < together; ++i) {
        const std::size_t row = first + i * grid_threads();
        if (row < rows) margins[row] += tree[nodes[i]].value;
      }
    }
  }

  // A leaf has the empty split, on feature 0, and keeps its rows.
  [[nodiscard]] SHAKEDOWN_DEVICE std::uint32_t next_node(std::uint32_t node,
                                                         std::size_t row) const {
    const Split split = tree[node].split;
    const Router router = router_of(split, sizeof(Code) > 1 || features[split.feature].has_missing);
    const bool left =
        goes_left(router, columns[static_cast<std::size_t>(split.feature) * rows + row]);
    return tree[node].state == NodeState::split ? 2 * node + (left ? 1 : 2) : node;
  }
};

struct BoundLosses : RowKernel {
  SHAKEDOWN_DEVICE void operator()() const {
    std::int32_t bound = 0;
    for (std::size_t row = grid_thread(); row < rows; row += grid_threads()) {
      bound = larger(bound, bound_of(loss_of(objective, margins[row], labels[row])));
    }
    bound = warp_max(bound);
    if (lane_index() == 0) atomic_raise(&totals->losses.bound, bound);
  }
};

struct SumLosses : RowKernel {
  std::int64_t all_rows;

  SHAKEDOWN_DEVICE void operator()() const {
    if (!bound_is_finite(totals->losses.bound)) return;
    const double scale = summation_scale(totals->losses.bound, all_rows);
    std::int64_t sum = 0;
    for (std::size_t row = grid_thread(); row < rows; row += grid_threads()) {
      sum += summation_term(loss_of(objective, margins[row], labels[row]), scale);
    }
    sum = warp_sum(sum);
    if (lane_index() == 0) atomic_add(&totals->losses.sum, sum);
  }
};

}  // namespace shakedown::gbdt::cuda
