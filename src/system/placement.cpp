#include "system/placement.hpp"

#include <hwloc.h>
#include <omp.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <memory>
#include <set>

#include "base/error.hpp"
#include "system/control_group.hpp"

namespace shakedown {
namespace {

using Bitmap = std::unique_ptr<hwloc_bitmap_s, decltype(&hwloc_bitmap_free)>;

Bitmap empty_bitmap() { return {hwloc_bitmap_alloc(), hwloc_bitmap_free}; }

std::vector<int> members_of(hwloc_const_bitmap_t bitmap) {
  std::vector<int> members;
  for (int cpu = hwloc_bitmap_first(bitmap); cpu >= 0; cpu = hwloc_bitmap_next(bitmap, cpu)) {
    members.push_back(cpu);
  }
  return members;
}

// It holds only what the job's cpuset allows.
hwloc_topology_t topology() {
  static const auto loaded = [] {
    hwloc_topology_t made = nullptr;
    if (hwloc_topology_init(&made) != 0 || hwloc_topology_load(made) != 0) {
      throw run_error("hwloc cannot read this machine's topology: {}", last_system_error());
    }
    return std::unique_ptr<hwloc_topology, decltype(&hwloc_topology_destroy)>(
        made, hwloc_topology_destroy);
  }();
  return loaded.get();
}

std::vector<int> cpus_of_this_process() {
  const Bitmap mask = empty_bitmap();
  if (hwloc_get_cpubind(topology(), mask.get(), HWLOC_CPUBIND_THREAD) != 0) {
    throw run_error("cannot read the CPU mask: {}", last_system_error());
  }
  // Under OMP_PROC_BIND this thread is already pinned, and the places hold the original mask.
  for (int place = 0; place < omp_get_num_places(); ++place) {
    std::vector<int> cpus(static_cast<std::size_t>(omp_get_place_num_procs(place)));
    omp_get_place_proc_ids(place, cpus.data());
    for (const int cpu : cpus) hwloc_bitmap_set(mask.get(), static_cast<unsigned>(cpu));
  }
  return members_of(mask.get());
}

// Sums of fractions such as three thirds must not fall short of a whole.
constexpr double rounding = 1e-9;

}  // namespace

RankPlacement placement_of_this_process() {
  const auto quota = ControlGroup().cpu_quota().value_or(ControlGroup::CpuQuota{0, ""});
  return {cpus_of_this_process(), quota.cpus, quota.owner};
}

std::vector<std::vector<int>> allowed_cores() {
  const int depth = hwloc_get_type_or_below_depth(topology(), HWLOC_OBJ_CORE);
  std::vector<std::vector<int>> cores;
  cores.reserve(hwloc_get_nbobjs_by_depth(topology(), depth));
  for (unsigned i = 0; i < hwloc_get_nbobjs_by_depth(topology(), depth); ++i) {
    cores.push_back(members_of(hwloc_get_obj_by_depth(topology(), depth, i)->cpuset));
  }
  return cores;
}

std::int64_t cache_bytes() {
  std::uint64_t bytes = 0;
  for (const hwloc_obj_type_t level : {HWLOC_OBJ_L2CACHE, HWLOC_OBJ_L3CACHE, HWLOC_OBJ_L4CACHE}) {
    for (hwloc_obj_t cache = nullptr;
         (cache = hwloc_get_next_obj_by_type(topology(), level, cache)) != nullptr;) {
      bytes += cache->attr->cache.size;
    }
  }
  return static_cast<std::int64_t>(bytes);
}

int default_threads(std::span<const RankPlacement> node, std::size_t rank) {
  const RankPlacement& own = node[rank];
  double share = 0;
  for (const int cpu : own.cpus) {
    const auto uses = [&](const auto& other) {
      return std::ranges::binary_search(other.cpus, cpu);
    };
    share += 1.0 / static_cast<double>(std::ranges::count_if(node, uses));
  }
  if (own.quota > 0) {
    const auto sharers = std::ranges::count(node, own.quota_owner, &RankPlacement::quota_owner);
    share = std::min(share, own.quota / static_cast<double>(sharers));
  }
  return std::max(1, static_cast<int>(share + rounding));
}

bool is_oversubscribed(std::span<const RankPlacement> node, std::span<const int> threads) {
  for (const RankPlacement& own : node) {
    double within_mask = 0;
    double within_quota = 0;
    for (std::size_t other = 0; other < node.size(); ++other) {
      if (std::ranges::includes(own.cpus, node[other].cpus)) within_mask += threads[other];
      if (own.quota_owner == node[other].quota_owner) within_quota += threads[other];
    }
    if (within_mask > static_cast<double>(own.cpus.size())) return true;
    if (own.quota > 0 && within_quota > own.quota + rounding) return true;
  }
  return false;
}

int idle_cores(std::span<const RankPlacement> node, const std::vector<std::vector<int>>& cores) {
  std::set<int> used;
  std::map<std::string, double> quotas;
  for (const RankPlacement& rank : node) {
    used.insert(rank.cpus.begin(), rank.cpus.end());
    quotas[rank.quota_owner] = rank.quota > 0 ? rank.quota : HUGE_VAL;
  }
  double paid_for = 0;
  for (const auto& [owner, quota] : quotas) paid_for += quota;
  const auto busy = std::ranges::count_if(cores, [&](const std::vector<int>& core) {
    return std::ranges::any_of(core, [&](int cpu) { return used.contains(cpu); });
  });
  const double usable = std::min(static_cast<double>(cores.size()), paid_for);
  return std::max(0, static_cast<int>(usable + rounding) - static_cast<int>(busy));
}

std::string format_cpu_list(const std::vector<int>& cpus) {
  const Bitmap mask = empty_bitmap();
  for (const int cpu : cpus) hwloc_bitmap_set(mask.get(), static_cast<unsigned>(cpu));
  std::string text(static_cast<std::size_t>(hwloc_bitmap_list_snprintf(nullptr, 0, mask.get())), 0);
  hwloc_bitmap_list_snprintf(text.data(), text.size() + 1, mask.get());
  return text;
}

}  // namespace shakedown
