// How rows and histograms lie in a GPU's memory. It needs no GPU, so that a plan can use it.
#pragma once

#include "kernels/gbdt/ops.hpp"

namespace shakedown::gbdt::cuda {

// One block plans a batch, with a thread for each node.
constexpr std::size_t batch_nodes = 512;

// Features are divided into tiles whose histograms fit in shared memory. A warp reads one row of a
// tile at a time, and each lane has features of its own, so no two lanes ever meet in a bank.
struct Layout {
  std::size_t features;
  std::size_t codes;     // of the feature that has most; histograms give all features as many
  std::size_t per_lane;  // features, a byte each, in the word that a lane reads: 1, 2 or 4
  std::size_t tiles;
  std::size_t lanes;  // that have features

  Layout(std::size_t feature_count, std::size_t most_feature_codes)
      : features(feature_count), codes(most_feature_codes), per_lane(4) {
    constexpr std::size_t least_shared_bytes = 96 << 10;  // of any GPU since Ampere
    while (per_lane > 1 && (shared_bytes() > least_shared_bytes || features <= 16 * per_lane)) {
      per_lane /= 2;
    }
    tiles = divide_up(features, 32 * per_lane);
    lanes = divide_up(features, tiles * per_lane);
  }

  // Past the last feature for padding.
  [[nodiscard]] SHAKEDOWN_PORTABLE std::size_t feature_at(std::size_t tile, std::size_t byte,
                                                          std::size_t lane) const {
    return lane < lanes ? (tile * per_lane + byte) * lanes + lane : features;
  }

  [[nodiscard]] SHAKEDOWN_PORTABLE std::size_t row_bytes() const { return tiles * 32 * per_lane; }
  // 32-bit sums: [code][byte][gradient, Hessian][lane].
  [[nodiscard]] SHAKEDOWN_PORTABLE std::size_t shared_bytes() const {
    return codes * per_lane * 2 * 32 * 4;
  }
  // A node's histogram is two planes of 64-bit sums, gradients and then Hessians: [code][feature].
  [[nodiscard]] SHAKEDOWN_PORTABLE std::size_t plane() const { return codes * features; }
  // The split search takes a warp's width of features in each block.
  [[nodiscard]] SHAKEDOWN_PORTABLE std::size_t feature_groups() const {
    return divide_up<std::size_t>(features, 32);
  }
};

// What a rank knows of a node's rows.
struct NodeRows {
  std::uint32_t begin;  // in the list of its level
  std::uint32_t size;
  std::int64_t all;    // on every rank together
  std::int64_t moved;  // so far, to its left child (low half) and to its right child
  bool built;          // its histogram comes from its rows, not by subtraction
};

struct FeatureCodes {
  std::uint16_t codes;
  bool has_missing;
};

// Nodes in the widest batch.
inline std::size_t widest_batch(int depth, Batching batching) {
  return smaller(std::size_t{1} << (depth - 1), batching.nodes);
}

inline std::size_t device_bytes(const DataShape& shape, int depth, Batching batching) {
  const Layout layout(shape.features, shape.most_codes);
  const std::size_t label_and_margin = 2 * sizeof(float);
  return shape.train_rows *
             (shape.features + layout.row_bytes() + label_and_margin + 2 * sizeof(RowGradient)) +
         shape.test_rows * (2 * shape.features + label_and_margin) +
         shape.features * sizeof(FeatureCodes) + batching.bytes(depth, layout.plane()) +
         tree_places(depth) * sizeof(Node) +
         tree_places(depth - 1) * (sizeof(NodeRows) + sizeof(std::int64_t)) +
         widest_batch(depth, batching) *
             (layout.feature_groups() * sizeof(Candidate) + sizeof(std::int64_t));
}

}  // namespace shakedown::gbdt::cuda
