// One test of this rank: every probe in turn, and then the arithmetic, while the hardware is hot.
#pragma once

#include "benchmarks/health/loads.hpp"

namespace shakedown::health {

// Collective: all ranks carry each load at once. An error of this rank's is a fault in its reading.
Reading test_rank(Context& context, const std::vector<Probe>& probes, Sizes sizes);

}  // namespace shakedown::health
