// Runs cases one after another, and publishes the results file after each.
#pragma once

#include <filesystem>

#include "harness/cases.hpp"
#include "harness/machine.hpp"
#include "results/results.hpp"

namespace shakedown {

struct RunDescription {
  std::string suite;
  std::string command;
  std::string label;  // empty for rank 0's host name
  std::string simd;
  std::filesystem::path results_file;
  Results earlier;  // on rank 0: the run that this one resumes, if any
};

struct FinishedRun {
  Results results;  // complete on rank 0 only
  ExitStatus status = ExitStatus::passed;
  bool saved = true;  // false if the input was bad before anything was measured
};

// As the file's `status` has it.
const char* run_status_name(ExitStatus status);

FinishedRun run_suite(Communicator& world, const Machine& machine, const std::vector<Case>& cases,
                      const RunDescription& description);

}  // namespace shakedown
