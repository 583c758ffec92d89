// Histogram gradient-boosted trees. A step is one round: a tree grown on all rows, then the
// validation loss. The rules are XGBoost's; docs/gbdt.md lists the departures.
#pragma once

#include "harness/benchmark.hpp"

namespace shakedown::gbdt {

Benchmark benchmark();

}  // namespace shakedown::gbdt
