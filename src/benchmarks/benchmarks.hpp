#pragma once

#include <span>

#include "harness/benchmark.hpp"

namespace shakedown {

std::span<const Benchmark> all_benchmarks();

}  // namespace shakedown
