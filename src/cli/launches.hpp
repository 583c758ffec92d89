// From a sweep's request to the launch of each of its points.
#pragma once

#include "cli/commands.hpp"
#include "harness/sweep_points.hpp"

namespace shakedown {

// The threads belong to the launches, so they are taken out of the cases' parameters.
std::vector<SweepPoint> take_points(CaseRequest& request, const SweepRequest& sweep);

struct Launch {
  SweepPoint point;
  std::filesystem::path part;  // its own results file
  std::vector<std::string> command;

  // "2 nodes, 8 ranks, 16 threads, avx2".
  [[nodiscard]] std::string title() const;
  // Refuses what cannot start, before any other launch has run.
  void check() const;
  // Returns its exit status.
  [[nodiscard]] int run() const;
};

std::vector<Launch> plan_launches(const CaseRequest& request, const SweepRequest& sweep,
                                  const std::vector<SweepPoint>& points,
                                  const std::filesystem::path& results_file);

}  // namespace shakedown
