// Whole trees from the tuned back end, against the plainest code that follows the same formulas.
#include "benchmarks/gbdt/booster.hpp"

#include <gmock/gmock.h>

#include <cmath>
#include <numeric>

#include "benchmarks/gbdt/cuts.hpp"
#include "kernels/gbdt/cpu/cpu_ops.hpp"
#include "kernels/random.hpp"
#include "kernels/simd.hpp"
#include "tests/support/test_gpu.hpp"

namespace shakedown::gbdt {
namespace {

using testing::ElementsAre;

struct Shape {
  std::size_t rows;
  std::size_t features;
  std::size_t bins;
  int depth;
};

// Features differ in their number of bins, and some have missing values or one common value.
BinnedData random_data(Shape shape) {
  BinnedData data;
  data.train = {shape.rows, static_cast<std::int64_t>(shape.rows),
                HostArray<std::uint8_t>(shape.rows * shape.features), HostArray<float>(shape.rows)};
  for (std::size_t feature = 0; feature < shape.features; ++feature) {
    const std::size_t bins = feature % 4 == 3 ? 1 + feature % shape.bins : shape.bins;
    data.features.push_back({std::vector<float>(bins - 1), feature % 3 == 1 && bins < most_codes});
    for (std::size_t row = 0; row < shape.rows; ++row) {
      const std::uint64_t bits = random_bits(feature, row);
      const bool common = feature % 5 == 4 && uniform(bits) < 0.8F;
      data.train.columns[feature * shape.rows + row] =
          static_cast<std::uint8_t>(common ? 0 : bits % data.features.back().codes());
    }
  }
  for (std::size_t row = 0; row < shape.rows; ++row) {
    const float signal =
        data.train.column(0)[row] % 3 == 0 || data.train.column(shape.features / 2)[row] == 0
            ? 0.7F
            : 0.3F;
    data.train.labels[row] = uniform(random_bits(999, row)) < signal ? 1 : 0;
  }
  return data;
}

class PlainBooster {
 public:
  PlainBooster(const BinnedData& data, const Rules& rules)
      : margins(data.train.rows), tree(tree_places(rules.depth)), data_(data), rules_(rules) {}

  void add_tree(std::uint32_t round) {
    std::vector<std::size_t> rows(margins.size());
    std::iota(rows.begin(), rows.end(), 0);
    const auto gradient = [&](std::size_t row) {
      return gradient_of(rules_.objective, margins[row], data_.train.labels[row]);
    };
    std::array<std::int64_t, 2> bounds{};
    for (const std::size_t row : rows) {
      bounds[0] = std::max<std::int64_t>(bounds[0], bound_of(gradient(row).g));
      bounds[1] = std::max<std::int64_t>(bounds[1], bound_of(gradient(row).h));
    }
    const Scales scales = scales_of(bounds.data());
    gradients_.clear();
    Sums total{};
    for (const std::size_t row : rows) {
      const std::uint32_t word = quantise(gradient(row), scales, round);
      gradients_.push_back(
          {quantised_g(word) * unit_of(scales).g, quantised_h(word) * unit_of(scales).h});
      total = plus(total, gradients_.back());
    }
    tree[0] = leaf_of(total, rules_);
    grow(0, rows);
  }

  std::vector<float> margins;
  std::vector<Node> tree;

 private:
  static Sums plus(Sums a, Sums b) { return {a.g + b.g, a.h + b.h}; }

  [[nodiscard]] int bin_of(std::size_t feature, std::size_t row) const {
    return data_.train.column(feature)[row] - (data_.features[feature].has_missing ? 1 : 0);
  }

  [[nodiscard]] Candidate best_split(const std::vector<std::size_t>& rows, Sums total) const {
    Candidate best;
    for (std::size_t feature = 0; feature < data_.features.size(); ++feature) {
      std::vector<Sums> sums(data_.features[feature].cuts.size() + 2);  // missing values first
      for (const std::size_t row : rows) {
        Sums& entry = *(sums.begin() + bin_of(feature, row) + 1);
        entry = plus(entry, gradients_[row]);
      }
      Sums left{};
      for (std::size_t bins = 0; bins + 1 < sums.size(); left = plus(left, sums[++bins])) {
        for (const bool missing_left : {false, true}) {
          if (missing_left ? sums[0] == Sums{} : bins == 0) continue;
          const Split split{static_cast<std::int32_t>(feature), static_cast<std::int16_t>(bins),
                            missing_left};
          const Candidate tried =
              candidate_of(split, missing_left ? plus(left, sums[0]) : left, total, rules_);
          if (is_better(tried, best)) best = tried;
        }
      }
    }
    return best;
  }

  void grow(std::size_t node, const std::vector<std::size_t>& rows) {
    if (2 * node + 1 < tree.size())
      settle_node(tree.data(), node, best_split(rows, tree[node].sums), rules_);
    if (tree[node].state == NodeState::leaf) {
      for (const std::size_t row : rows) margins[row] += tree[node].value;
      return;
    }
    const Split split = tree[node].split;
    std::array<std::vector<std::size_t>, 2> sides;
    for (const std::size_t row : rows) {
      const int bin = bin_of(static_cast<std::size_t>(split.feature), row);
      sides[(bin < 0 ? split.missing_left : bin < split.left_bins) ? 0 : 1].push_back(row);
    }
    grow(2 * node + 1, sides[0]);
    grow(2 * node + 2, sides[1]);
  }

  const BinnedData& data_;
  Rules rules_;
  std::vector<Sums> gradients_;
};

void expect_same_tree(std::span<const Node> got, std::span<const Node> expected,
                      std::size_t node = 0) {
  ASSERT_EQ(got[node].state, expected[node].state) << "node " << node;
  ASSERT_EQ(got[node].sums, expected[node].sums) << "node " << node;
  if (got[node].state != NodeState::split) return;
  ASSERT_EQ(scan_position(got[node].split), scan_position(expected[node].split)) << "node " << node;
  expect_same_tree(got, expected, 2 * node + 1);
  expect_same_tree(got, expected, 2 * node + 2);
}

class Shapes : public testing::TestWithParam<Shape> {};

// `make` gives a back end's operations for the data, rules, batching and threads.
template <class Make>
void expect_plain_trees(Shape shape, const Make& make) {
  const BinnedData data = random_data(shape);
  const Rules rules{Objective::logistic, shape.depth, 0.5, 1, 0.01, 0, 0.3};
  PlainBooster plain(data, rules);
  plain.add_tree(0);
  plain.add_tree(1);
  const std::vector<std::pair<Batching, int>> ways{{{512, shape.depth - 1}, 1},
                                                   {{4, shape.depth - 1}, 3},
                                                   {{2, shape.depth / 2}, 2},
                                                   {{8, 0}, 2}};
  for (const auto& [batching, threads] : ways) {
    SCOPED_TRACE("in batches of " + std::to_string(batching.nodes));
    const std::unique_ptr<Ops> ops = make(data, rules, batching, threads);
    Communicator alone;
    Booster booster(*ops, alone, shape.depth, batching.nodes);
    ops->reset(0);
    booster.add_tree(0);
    const GrownTree grown = booster.add_tree(1);
    EXPECT_TRUE(grown.sums_agree);
    expect_same_tree(grown.nodes, plain.tree);
    EXPECT_TRUE(std::ranges::equal(ops->margins(Part::train), plain.margins));
  }
}

TEST_P(Shapes, EveryTargetAndBatchingGrowsThePlainTrees) {
  for (const std::string& target : available_simd_targets()) {
    SCOPED_TRACE(target);
    select_simd_target(target);
    expect_plain_trees(GetParam(), make_cpu_ops);
  }
}

TEST_P(Shapes, EveryBatchingGrowsThePlainTreesOnTheGpu) {
  SHAKEDOWN_REQUIRE_GPU();
  expect_plain_trees(
      GetParam(), [](const BinnedData& data, const Rules& rules, Batching batching, int) {
        return device::cuda_module().make_gbdt_ops(test_gpu(), data, rules, batching);
      });
}

INSTANTIATE_TEST_SUITE_P(Booster, Shapes,
                         testing::Values(Shape{1, 1, 2, 3}, Shape{500, 3, 7, 1},
                                         Shape{3000, 13, 20, 16}, Shape{150'000, 9, 64, 7},
                                         Shape{9000, 301, 33, 5}, Shape{20'000, 70, 256, 6},
                                         Shape{5000, 5, 128, 9}, Shape{700, 50, 100, 4}));

std::vector<float> cuts_of(std::vector<float> values, int bins) {
  return choose_cuts(values, bins);
}

TEST(Cuts, FollowXGBoostsRule) {
  EXPECT_THAT(cuts_of({3, NAN, 1, 2, 2, -0.F, 0}, 4), ElementsAre(1, 2, 3));
  EXPECT_THAT(cuts_of({0, 1, 2, 3, 4, 5, 6, 7}, 4), ElementsAre(2, 4, 6));
  EXPECT_THAT(cuts_of({0, 0, 0, 0, 0, 0, 0, 0, 1, 2, 3, 4}, 4), ElementsAre(1, 2, 3));
  EXPECT_THAT(cuts_of({5, 5, NAN}, 4), ElementsAre());
}

}  // namespace
}  // namespace shakedown::gbdt
