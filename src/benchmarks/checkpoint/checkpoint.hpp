// Saves and loads the checkpoint of a large language model, as MLPerf Storage sizes and shards it.
#pragma once

#include "harness/benchmark.hpp"

namespace shakedown::checkpoint {

Benchmark benchmark();

}  // namespace shakedown::checkpoint
