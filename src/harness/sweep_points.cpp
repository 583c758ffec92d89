#include "harness/sweep_points.hpp"

#include <unistd.h>

#include <algorithm>

#include "mpi/job.hpp"
#include "system/placement.hpp"

namespace shakedown {

Processors processors_here() {
  const auto cores = allowed_cores();
  RankPlacement whole = placement_of_this_process();
  whole.cpus.clear();
  for (const std::vector<int>& core : cores)
    whole.cpus.insert(whole.cpus.end(), core.begin(), core.end());
  std::ranges::sort(whole.cpus);
  return {static_cast<int>(cores.size()), static_cast<int>(whole.cpus.size()),
          default_threads({&whole, 1}, 0)};
}

std::vector<SweepPoint> sweep_points(const SweepAxes& axes, int cpus) {
  std::vector<SweepPoint> points;
  for (const std::string& target : axes.simd) {
    for (const int nodes : axes.nodes) {
      for (const int ranks : axes.ranks) {
        const int share = cpus == 0 ? 0 : std::max(1, cpus / ranks);
        for (const int threads : axes.threads.empty() ? std::vector{share} : axes.threads)
          points.push_back({nodes, ranks, threads, target, axes.has_gpus});
      }
    }
  }
  return points;
}

std::vector<std::string> launcher_for(const SweepPoint& point, Processors processors) {
  std::vector<std::string> words{"mpirun", "-n", std::to_string(point.ranks)};
  const auto add = [&](std::initializer_list<std::string> more) {
    words.insert(words.end(), more);
  };
  const std::int64_t needed = std::int64_t{point.ranks} * point.threads;
  const bool fits = needed <= processors.hardware_threads;
  const std::string unit = needed <= processors.cores ? "core" : "hwthread";
  // The host is named, or inside an allocation mpirun would spread the ranks over its nodes.
  if (!mpi_library_version().starts_with("Open MPI")) {
    add({"-hosts", "localhost", "-bind-to",
         fits ? fmt::format("{}:{}", unit, point.threads) : "none"});
    return words;
  }
  add({"--host", fmt::format("localhost:{}", fits ? processors.hardware_threads : point.ranks)});
  if (::geteuid() == 0) add({"--allow-run-as-root"});
  if (!fits) {
    add({"--oversubscribe", "--bind-to", "none", "--mca", "mpi_yield_when_idle", "1"});
    return words;
  }
  if (unit == "hwthread") add({"--use-hwthread-cpus"});
  add({"--map-by", fmt::format("slot:PE={}", point.threads), "--bind-to", unit});
  return words;
}

}  // namespace shakedown
