// Each figure beside what its fellows and the baseline lead one to expect.
#pragma once

#include "benchmarks/health/baseline.hpp"

namespace shakedown::health {

// With fewer, there is no telling which is the odd one.
constexpr std::size_t fewest_to_compare = 3;

struct Rules {
  Tolerances tolerances;
  Baseline baseline;
};

struct Standing {
  std::size_t subject = 0;  // a rank, or an index into the fleet's links
  double value = NAN;       // over all its tests
  Norm fellows;             // NaN if there are too few
  std::size_t like_nodes = 0;
  double floor = NAN;

  [[nodiscard]] bool is_short() const { return value < fellows.least || value < floor; }
};

// A rate or a gauge, over all tests; NaN if the rank has none.
double figure_of(const Fleet& fleet, std::size_t rank, const Quantity& quantity);

// Of the ranks that have the figure.
std::vector<Standing> rank_standings(const Fleet& fleet, const Rules& rules,
                                     const Quantity& quantity);
// Of each node's first rank.
std::vector<Standing> part_standings(const Fleet& fleet, const Rules& rules, const Quantity& part);
std::vector<Standing> link_standings(const Fleet& fleet, const Rules& rules);

}  // namespace shakedown::health
