// Gathers the raw samples of a case to rank 0, capped in number however long or wide the run.
#pragma once

#include <span>

#include "harness/benchmark.hpp"
#include "results/results.hpp"

namespace shakedown {

// Timings become [repeat, rank, step] and curves [repeat, step]. Past the cap, neighbouring steps
// go together: their timings are added, so no time is lost, and a curve keeps its last value.
// Evaluations go together only if there are more of them than of those groups.
void gather_samples(Communicator& world, std::span<const Outcome> repeats, CaseResult& result);

// About what a case adds to the results file, given the number of ranks times repeats.
double stored_case_bytes(std::int64_t steps, std::int64_t rank_repeats);

}  // namespace shakedown
