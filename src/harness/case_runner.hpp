// Runs the repeats of one case on all ranks, and turns them into its result.
#pragma once

#include "harness/cases.hpp"
#include "harness/machine.hpp"
#include "harness/progress.hpp"
#include "results/results.hpp"

namespace shakedown {

struct FinishedCase {
  CaseResult result;  // complete on rank 0 only
  ExitStatus status = ExitStatus::passed;
};

FinishedCase run_case(Communicator& world, const Machine& machine, const Case& one,
                      Progress& progress);

}  // namespace shakedown
