// From a batch's histograms to its splits.
#pragma once

#include "kernels/gbdt/cuda/growth.cuh"
#include "kernels/gbdt/cuda/partition.cuh"

namespace shakedown::gbdt::cuda {

// The root's totals are those of any feature.
struct PlantRoot {
  static constexpr unsigned threads = warp_lanes;
  Growth growth;

  SHAKEDOWN_DEVICE void operator()() const {
    const Layout& layout = growth.layout;
    std::int64_t g = 0;
    std::int64_t h = 0;
    for (std::size_t code = threadIdx.x; code < layout.codes; code += threads) {
      g += growth.built[code * layout.features];
      h += growth.built[layout.plane() + code * layout.features];
    }
    g = warp_sum(g);
    h = warp_sum(h);
    if (threadIdx.x == 0)
      growth.tree[0] = leaf_of(growth.sums_of(g, h, growth.unit()), growth.rules);
  }
};

// A block finds the best split of one node among one group of features. A lane has a feature, and
// a warp a stretch of its codes.
struct SearchSplits {
  static constexpr unsigned threads = 256;
  static constexpr unsigned stretches = threads / warp_lanes;
  struct Pair {
    std::int64_t g;
    std::int64_t h;
  };
  struct Shared {
    Pair stretch_sums[threads];
    Candidate best[threads];
  };
  Growth growth;
  Candidate* found;  // [place in the batch][group]

  // One feature of a node's histogram.
  struct Column {
    const std::int64_t* built;
    const std::int64_t* parent;  // null unless `built` is the sibling's
    std::size_t features;
    std::size_t plane;

    SHAKEDOWN_DEVICE Pair operator[](std::size_t code) const {
      const std::size_t at = code * features;
      const Pair own{built[at], built[plane + at]};
      return parent == nullptr ? own : Pair{parent[at] - own.g, parent[plane + at] - own.h};
    }
  };

  SHAKEDOWN_DEVICE void operator()() const {
    const Layout& layout = growth.layout;
    const std::size_t place = blockIdx.x / layout.feature_groups();
    const std::size_t node = growth.batch.first + place;
    if (growth.tree[node].state == NodeState::absent) return;
    const std::size_t feature = blockIdx.x % layout.feature_groups() * warp_lanes + lane_index();
    const bool has_feature = feature < layout.features;
    const std::size_t length = divide_up<std::size_t>(layout.codes, stretches);
    const std::size_t first = warp_index() * length;
    const std::size_t last = smaller(first + length, layout.codes);
    Shared& shared = *shared_memory<Shared>();

    Column column{};
    if (has_feature) {
      column = {growth.built_histogram(place) + feature, nullptr, layout.features, layout.plane()};
      if (!growth.rows[node].built) {
        column.parent = growth.kept_histogram(growth.batch.level - 1, parent_of(node)) + feature;
      }
      shared.stretch_sums[threadIdx.x] = sum_and_keep(column, node, feature, first, last);
    }
    __syncthreads();
    shared.best[threadIdx.x] =
        has_feature ? search(column, node, feature, first, last) : Candidate{};
    for (unsigned half = threads / 2; half > 0; half /= 2) {
      __syncthreads();
      if (threadIdx.x < half &&
          is_better(shared.best[threadIdx.x + half], shared.best[threadIdx.x])) {
        shared.best[threadIdx.x] = shared.best[threadIdx.x + half];
      }
    }
    if (threadIdx.x == 0) found[blockIdx.x] = shared.best[0];
  }

  [[nodiscard]] SHAKEDOWN_DEVICE Pair sum_and_keep(const Column& column, std::size_t node,
                                                   std::size_t feature, std::size_t first,
                                                   std::size_t last) const {
    const int level = growth.batch.level;
    std::int64_t* keep = level < growth.batching.kept_levels
                             ? growth.kept_histogram(level, node) + feature
                             : nullptr;
    Pair sum{};
    for (std::size_t code = first; code < last; ++code) {
      const Pair entry = column[code];
      sum = {sum.g + entry.g, sum.h + entry.h};
      if (keep == nullptr) continue;
      keep[code * column.features] = entry.g;
      keep[column.plane + code * column.features] = entry.h;
    }
    return sum;
  }

  [[nodiscard]] SHAKEDOWN_DEVICE Candidate search(const Column& column, std::size_t node,
                                                  std::size_t feature, std::size_t first,
                                                  std::size_t last) const {
    const Sums unit = growth.unit();
    const Sums total = growth.tree[node].sums;
    Pair running{};
    Pair all{};
    for (unsigned stretch = 0; stretch < stretches; ++stretch) {
      if (stretch == warp_index()) running = all;
      const Pair sum = shared_memory<Shared>()->stretch_sums[stretch * warp_lanes + lane_index()];
      all = {all.g + sum.g, all.h + sum.h};
    }
    if (warp_index() == 0 && !(growth.sums_of(all.g, all.h, unit) == total)) {
      atomic_add(&growth.totals->disagreements, 1);
    }

    const FeatureCodes about = growth.features[feature];
    const Sums missing =
        about.has_missing ? growth.sums_of(column[0].g, column[0].h, unit) : Sums{};
    Candidate best;
    const auto offer = [&](std::size_t left_bins, bool missing_left, Sums left) {
      const Split split{static_cast<std::int32_t>(feature), static_cast<std::int16_t>(left_bins),
                        missing_left};
      const Candidate candidate = candidate_of(split, left, total, growth.rules);
      if (is_better(candidate, best)) best = candidate;
    };
    for (std::size_t code = first; code < last && code + 1 < about.codes; ++code) {
      const Pair entry = column[code];
      running = {running.g + entry.g, running.h + entry.h};
      const Sums up_to_here = growth.sums_of(running.g, running.h, unit);
      const std::size_t left_bins = about.has_missing ? code : code + 1;
      if (left_bins > 0) offer(left_bins, false, up_to_here - missing);
      if (!(missing == Sums{})) offer(left_bins, true, up_to_here);
    }
    return best;
  }
};

// Makes each node a split or a leaf, and divides the rows of the splits into chunks to be moved.
struct SettleNodes : BatchKernel {
  const Candidate* found;

  SHAKEDOWN_DEVICE void operator()() const {
    std::int64_t chunks = 0;
    if (has_node()) {
      const std::size_t node = own_node();
      const std::size_t groups = growth.layout.feature_groups();
      Candidate best;
      for (std::size_t i = 0; i < groups && growth.tree[node].state != NodeState::absent; ++i) {
        const Candidate& candidate = found[threadIdx.x * groups + i];
        if (is_better(candidate, best)) best = candidate;
      }
      settle_node(growth.tree, node, best, growth.rules);
      growth.left_rows[node] = 0;
      if (growth.tree[node].state == NodeState::split) {
        chunks = divide_up<std::int64_t>(growth.rows[node].size, MoveRows::chunk_rows);
      }
    }
    publish_work(chunks);
  }
};

}  // namespace shakedown::gbdt::cuda
