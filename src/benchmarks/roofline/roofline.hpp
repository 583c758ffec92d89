// The machine's ceilings: memory bandwidth, matrix products, and copies to and from a GPU.
#pragma once

#include "harness/benchmark.hpp"

namespace shakedown::roofline {

Benchmark benchmark();

}  // namespace shakedown::roofline
