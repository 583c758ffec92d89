// Where a series comes from: a table in the order of time, or the generator.
#pragma once

#include <functional>

#include "harness/parameters.hpp"

namespace shakedown::lstm {

// Consecutive rows, the target first in each; NaN where a value is missing. None at the end.
using RowChunks = std::function<std::vector<float>()>;

struct Source {
  std::string name;
  std::vector<std::string> columns;
  std::string note;  // which columns it uses, and why not the others
  double estimated_rows = 0;
  // The parts, in order, are the whole series.
  std::function<RowChunks(int part, int parts, int threads)> open;
};

// Of --train, or else generated.
Source training_source(const Settings& settings);
// Of --test, with the columns of `train`.
Source test_source(const Settings& settings, const Source& train);

}  // namespace shakedown::lstm
