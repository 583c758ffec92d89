// The steps shared by every command that works on cases.
#pragma once

#include "cli/commands.hpp"
#include "results/results.hpp"

namespace shakedown {

struct PreparedCases {
  std::string suite_name;
  std::vector<Case> cases;
  std::vector<std::filesystem::path> inputs;  // every file that they read
};

// On all ranks.
PreparedCases prepare_cases(Communicator& world, const CaseRequest& request);

bool may_use_gpu(const std::vector<Case>& cases);

// Replaces a `device` of auto by the choice, and returns a line that says so. Refuses cuda where
// there is none; `absence` is why.
std::string resolve_devices(std::vector<Case>& cases, bool has_gpu, const std::string& absence);

// That of -o, or a new name in outputs/.
std::filesystem::path results_path(const CaseRequest& request, const std::string& suite_name);

// Before any work, so that hours of it cannot end at a path that was wrong from the start.
void check_outputs(const CaseRequest& request, const PreparedCases& prepared,
                   const std::filesystem::path& results_file);

void print_results(const CaseRequest& request, const std::filesystem::path& results_file,
                   const Results& results);

}  // namespace shakedown
