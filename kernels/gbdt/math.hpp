// Every formula of boosted trees, for the host and the device alike. The rules are those of
// XGBoost's `hist` method. Gradients are rounded to 16-bit integers, so their sums are exact and
// a model does not depend on how rows are spread over ranks, threads or devices.
#pragma once

#include "kernels/elementary.hpp"
#include "kernels/exact_sum.hpp"

namespace shakedown::gbdt {

enum class Objective : std::uint8_t { logistic, squared };

struct Rules {
  Objective objective = Objective::logistic;
  int depth = 6;
  double learning_rate = 0.1;
  double lambda = 1;
  double alpha = 0;
  double gamma = 0;
  double min_child_weight = 1;
};

// Losses and gradients

struct Gradient {
  float g;
  float h;
};

SHAKEDOWN_PORTABLE Gradient gradient_of(Objective objective, float margin, float label) {
  if (objective == Objective::squared) return {margin - label, 1.0F};
  // Both tails come from one exponential, so neither loses digits to 1 - p.
  const float tail = exp_of_minus_magnitude(margin);
  const float likely = 1.0F / (1.0F + tail);
  const float unlikely = tail * likely;
  const float positive = margin >= 0 ? likely : unlikely;
  const float negative = margin >= 0 ? unlikely : likely;
  return {label > 0.5F ? -negative : positive, larger(likely * unlikely, 1e-16F)};
}

SHAKEDOWN_PORTABLE float loss_of(Objective objective, float margin, float label) {
  if (objective == Objective::squared) return (margin - label) * (margin - label);
  return logistic_loss(margin, label);
}

SHAKEDOWN_PORTABLE float base_margin(Objective objective, float mean_label) {
  if (objective == Objective::squared) return mean_label;
  return -logarithm(1.0F / mean_label - 1.0F);
}

// Rounding gradients

// Powers of two, chosen each round from the largest gradient and Hessian on any rank.
struct Scales {
  float g;
  float h;
};

SHAKEDOWN_PORTABLE float scale_within_bits(std::int64_t bound, int bits) {
  // The margin leaves room for rounding up.
  const int exponent = bits - 1 - binary_exponent(value_of_bound(bound) * 1.001F);
  return power_of_two(larger(-126, smaller(exponent, 126)));
}

SHAKEDOWN_PORTABLE Scales scales_of(const std::int64_t* bounds) {
  return {scale_within_bits(bounds[0], 15), scale_within_bits(bounds[1], 16)};
}

// Rounds up with a probability equal to the fraction, so small gradients still count beside an
// outlier. The chance comes from the value and the round: equal gradients stay equal, which keeps
// exact ties between splits exact.
SHAKEDOWN_PORTABLE std::uint32_t round_unbiased(float value, float scaled, std::uint32_t round) {
  std::uint32_t hash = (reinterpret_bits<std::uint32_t>(value) + round * 0x9E3779B9U) * 0x85EBCA6BU;
  hash = (hash ^ (hash >> 15)) * 0xC2B2AE35U;
  const float chance = static_cast<float>(static_cast<std::int32_t>(hash >> 24)) * 0x1p-8F;
  return static_cast<std::uint32_t>(static_cast<std::int32_t>(scaled + chance));
}

// A row's signed gradient in the high half and its unsigned Hessian in the low half.
SHAKEDOWN_PORTABLE std::uint32_t quantise(Gradient gradient, Scales scales, std::uint32_t round) {
  const std::uint32_t g = round_unbiased(gradient.g, gradient.g * scales.g + 32768.0F, round);
  const std::uint32_t h = round_unbiased(gradient.h, gradient.h * scales.h, round);
  return (g ^ 0x8000U) << 16 | h;
}

SHAKEDOWN_PORTABLE std::int32_t quantised_g(std::uint32_t word) {
  return static_cast<std::int32_t>(word) >> 16;
}

SHAKEDOWN_PORTABLE std::uint32_t quantised_h(std::uint32_t word) { return word & 0xFFFFU; }

// A row's place in the lists that are partitioned as the tree grows.
struct alignas(8) RowGradient {
  std::uint32_t row;
  std::uint32_t word;
};

// Splits

// Sums of gradients in real units: integers times a power of two, and so still exact.
struct Sums {
  double g;
  double h;
};

SHAKEDOWN_PORTABLE Sums operator-(Sums a, Sums b) { return {a.g - b.g, a.h - b.h}; }
SHAKEDOWN_PORTABLE bool operator==(Sums a, Sums b) { return a.g == b.g && a.h == b.h; }

// The value of one step of the integer sums.
SHAKEDOWN_PORTABLE Sums unit_of(Scales scales) { return {1.0 / scales.g, 1.0 / scales.h}; }

SHAKEDOWN_PORTABLE double shrunk_gradient(Sums sums, const Rules& rules) {
  const double size = larger(magnitude(sums.g) - rules.alpha, 0.0);
  return sums.g < 0 ? -size : size;
}

SHAKEDOWN_PORTABLE double score_of(Sums sums, const Rules& rules) {
  const double g = shrunk_gradient(sums, rules);
  return sums.h > 0 ? g * g / (sums.h + rules.lambda) : 0.0;
}

SHAKEDOWN_PORTABLE float leaf_value(Sums sums, const Rules& rules) {
  if (sums.h <= 0) return 0;
  const double weight = (0.0 - shrunk_gradient(sums, rules)) / (sums.h + rules.lambda);
  return static_cast<float>(rules.learning_rate * weight);
}

// Rows whose bin is below `left_bins` go left.
struct Split {
  std::int32_t feature;
  std::int16_t left_bins;
  bool missing_left;
};

struct Candidate {
  double score = -1;  // of both children; negative when the split is not allowed
  Sums left{};
  Split split{};
};

// The least Hessian sum of a child, which has to be positive as well.
SHAKEDOWN_PORTABLE double least_hessian(const Rules& rules) {
  return larger(rules.min_child_weight, 1e-300);
}

SHAKEDOWN_PORTABLE Candidate candidate_of(Split split, Sums left, Sums total, const Rules& rules) {
  const Sums right = total - left;
  if (smaller(left.h, right.h) < least_hessian(rules)) return {};
  return {score_of(left, rules) + score_of(right, rules), left, split};
}

// XGBoost's order of scanning: features upwards; in each, bins upwards with missing values going
// right, and then downwards with them going left.
SHAKEDOWN_PORTABLE std::int64_t scan_position(Split split) {
  return std::int64_t{split.feature} * 1024 +
         (split.missing_left ? 1023 - split.left_bins : split.left_bins);
}

// A total order, so the best candidate is the same however the search is divided.
SHAKEDOWN_PORTABLE bool is_better(const Candidate& a, const Candidate& b) {
  if (a.score != b.score) return a.score > b.score;
  return scan_position(a.split) < scan_position(b.split);
}

// Trees

enum class NodeState : std::uint8_t { absent, leaf, split };

// A tree is an array in heap order: node i has children 2i + 1 and 2i + 2.
struct Node {
  Sums sums;
  Split split;
  float gain;
  float value;
  NodeState state;
};

SHAKEDOWN_PORTABLE std::size_t tree_places(int depth) { return (std::size_t{2} << depth) - 1; }
SHAKEDOWN_PORTABLE std::size_t parent_of(std::size_t node) { return (node - 1) / 2; }
SHAKEDOWN_PORTABLE std::size_t sibling_of(std::size_t node) { return ((node - 1) ^ 1U) + 1; }

// Of two siblings, the one with fewer rows is built from them and the other by subtraction.
SHAKEDOWN_PORTABLE bool is_built(std::size_t node, std::int64_t rows, std::int64_t sibling_rows) {
  return rows == sibling_rows ? node % 2 == 1 : rows < sibling_rows;
}

SHAKEDOWN_PORTABLE Node leaf_of(Sums sums, const Rules& rules) {
  return {sums, {}, 0, leaf_value(sums, rules), NodeState::leaf};
}

// Splits the node at `index` by `best` if that gains enough, and writes both of its children.
SHAKEDOWN_PORTABLE void settle_node(Node* tree, std::size_t index, const Candidate& best,
                                    const Rules& rules) {
  Node& node = tree[index];
  Node* children = tree + 2 * index + 1;
  children[0] = children[1] = Node{};
  if (node.state == NodeState::absent) return;
  const double gain = best.score - score_of(node.sums, rules);
  if (!(gain > 1e-6 && gain >= rules.gamma)) return;
  node.state = NodeState::split;
  node.split = best.split;
  node.gain = static_cast<float>(smaller(gain, 3e38));
  children[0] = leaf_of(best.left, rules);
  children[1] = leaf_of(node.sums - best.left, rules);
}

// A split as one comparison on stored codes. Where code 0 stands for a missing value, subtracting
// one wraps it round to the far right.
struct Router {
  std::uint32_t shift;
  std::uint32_t limit;
};

SHAKEDOWN_PORTABLE Router router_of(Split split, bool has_missing_code) {
  const auto bins = static_cast<std::uint32_t>(split.left_bins);
  if (!has_missing_code) return {0, bins};
  return split.missing_left ? Router{0, bins + 1} : Router{1, bins};
}

SHAKEDOWN_PORTABLE bool goes_left(Router router, std::uint32_t code) {
  return code - router.shift < router.limit;
}

}  // namespace shakedown::gbdt
