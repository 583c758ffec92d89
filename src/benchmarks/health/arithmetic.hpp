// Two computations whose every bit is known, to catch hardware that is silently wrong.
#pragma once

#include "benchmarks/health/fleet.hpp"
#include "harness/benchmark.hpp"

namespace shakedown::health {

// Trains a small gbdt model on this rank alone. Its hash is the same on every CPU and GPU.
void check_training(const Context& context, Reading& reading);
Footprint training_footprint(const Settings& settings, int threads);

// Multiplies whole numbers in bf16, or in fp32 on a CPU that lacks it, and checks every entry.
void check_product(const Context& context, std::size_t size, Reading& reading);

}  // namespace shakedown::health
