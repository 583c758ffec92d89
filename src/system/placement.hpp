// How the ranks of one node sit on its CPUs, and how many threads each should run.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace shakedown {

struct RankPlacement {
  std::vector<int> cpus;    // its mask, ascending
  double quota = 0;         // in CPUs; 0 if there is none
  std::string quota_owner;  // ranks with the same owner share it

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive & cpus & quota & quota_owner;
  }
};

RankPlacement placement_of_this_process();

// The CPUs that the job may use on this node, as a list for each core.
std::vector<std::vector<int>> allowed_cores();

// Of the second and later caches of those CPUs, added up.
std::int64_t cache_bytes();

// Its share of its mask and of its quota, and at least 1.
int default_threads(std::span<const RankPlacement> node, std::size_t rank);

// Some CPU or some quota has more threads than it can run at once.
bool is_oversubscribed(std::span<const RankPlacement> node, std::span<const int> threads);

// Cores that the job could use but that are in no rank's mask.
int idle_cores(std::span<const RankPlacement> node, const std::vector<std::vector<int>>& cores);

// "0-3,8".
std::string format_cpu_list(const std::vector<int>& cpus);

}  // namespace shakedown
