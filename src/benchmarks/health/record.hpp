// What a health case stores.
#pragma once

#include "benchmarks/health/verdict.hpp"
#include "harness/benchmark.hpp"

namespace shakedown::health {

// One rank's arrays: its own figures, from a fleet that holds that rank alone or more.
std::vector<Series> series_of_rank(const Fleet& fleet, std::size_t rank);

// On rank 0: the verdict, the fleet's figures and the links.
void record_verdict(const Fleet& fleet, const Verdict& verdict, Outcome& outcome);

}  // namespace shakedown::health
