// Finds the best split of a built node and of its sibling, over a range of features.
#pragma once

#include <array>
#include <span>

#include "kernels/gbdt/binned_data.hpp"
#include "kernels/gbdt/cpu/packed_sums.hpp"

namespace shakedown::gbdt::cpu {

// Running sums within each feature, in real units.
struct KeptHistogram {
  double* g = nullptr;
  double* h = nullptr;
};

struct SearchedNode {
  Sums total{};
  KeptHistogram keep;  // null if its children will not need it
};

struct SearchJob {
  BuiltHistogram built;
  KeptHistogram parent;               // null if there is no sibling to derive
  std::array<SearchedNode, 2> nodes;  // the built one, then its sibling
};

struct SearchRange {
  const Rules* rules;
  Sums unit;  // the value of one step of the integer sums
  const FeatureBins* features;
  const std::size_t* offsets;
  std::size_t first_feature;
  std::size_t last_feature;
};

struct SearchResult {
  std::array<Candidate, 2> best;
  bool sums_agree = true;
};

SearchResult search_splits(const SearchJob& job, const SearchRange& range);

}  // namespace shakedown::gbdt::cpu
