// One repeat of one size.
#pragma once

#include "harness/benchmark.hpp"

namespace shakedown::collectives {

// Iterations that are timed one by one, for the percentile.
constexpr std::int64_t most_single_timings = 1000;

Outcome measure(Context& context);

}  // namespace shakedown::collectives
