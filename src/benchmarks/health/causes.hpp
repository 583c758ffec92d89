// What the inventory and the sensors show that could explain a fault.
#pragma once

#include "benchmarks/health/standings.hpp"

namespace shakedown::health {

// By rank: "GPU driver is 550.54, and its fellows' 570.86".
std::vector<std::vector<std::string>> odd_traits(const Fleet& fleet);

// By rank: gauges that are below its fellows', throttling, and then those traits.
std::vector<std::vector<std::string>> likely_causes(const Fleet& fleet, const Rules& rules);

// "triad_bytes_per_second is 5 GB/s, 50% below its fellows' 10 GB/s".
std::string shortfall(const Quantity& quantity, const Standing& standing);

}  // namespace shakedown::health
