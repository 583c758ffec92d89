// What each case will take, worked out before any of them runs.
#pragma once

#include <filesystem>

#include "harness/cases.hpp"
#include "harness/machine.hpp"

namespace shakedown {

struct CasePlan {
  Footprint footprint;  // its memory includes the idle program's
  std::string refusal;  // why it cannot fit, and what would; empty if it fits
};

struct Plan {
  std::vector<CasePlan> cases;
  double results_bytes = 0;
  std::string disk_refusal;

  // Throws the first refusal, if there is one.
  void require_fit() const;
};

Plan make_plan(const std::vector<Case>& cases, const Capacity& capacity,
               const std::filesystem::path& results_file);

// Empty if `bytes` fit in the file system of `path`, and otherwise the reason.
std::string disk_shortage(const std::filesystem::path& path, double bytes);

}  // namespace shakedown
