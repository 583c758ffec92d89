// How many simulated accelerators the storage can feed, by the workloads and formulas of MLPerf
// Storage. docs/storage.md says where it departs from them.
#pragma once

#include "harness/benchmark.hpp"

namespace shakedown::storage {

Benchmark benchmark();

}  // namespace shakedown::storage
