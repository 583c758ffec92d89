// A run against an earlier one.
#pragma once

#include "analysis/runs.hpp"

namespace shakedown {

struct Comparison {
  std::string text;
  bool has_regression;
};

// `tolerance` is the share by which a speed may change and not count.
Comparison compare_runs(ResultsFile base, ResultsFile changed, double tolerance);

}  // namespace shakedown
