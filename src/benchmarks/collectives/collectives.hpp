// Exchanges between ranks, sized, timed and counted as nccl-tests does.
#pragma once

#include "harness/benchmark.hpp"

namespace shakedown::collectives {

Benchmark benchmark();

}  // namespace shakedown::collectives
