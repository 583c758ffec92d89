// The first steps of every command that works on cases.
#pragma once

#include "cli/commands.hpp"

namespace shakedown {

struct PreparedCases {
  std::string suite_name;
  std::vector<Case> cases;
  std::vector<std::filesystem::path> inputs;  // every file that they read
};

// On all ranks.
PreparedCases prepare_cases(Communicator& world, const CaseRequest& request);

// That of -o, or a new name in outputs/.
std::filesystem::path results_path(const CaseRequest& request, const std::string& suite_name);

}  // namespace shakedown
