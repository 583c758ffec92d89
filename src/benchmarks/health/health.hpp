// Finds sick nodes, devices and links, by comparing each with its fellows and with a baseline.
#pragma once

#include "harness/benchmark.hpp"

namespace shakedown::health {

Benchmark benchmark();

}  // namespace shakedown::health
