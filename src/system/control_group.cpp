#include "system/control_group.hpp"

#include <sys/stat.h>

#include <algorithm>

#include "base/text.hpp"
#include "base/units.hpp"
#include "system/kernel_files.hpp"

namespace shakedown {
namespace {

namespace fs = std::filesystem;

// Lines read "ID:CONTROLLERS:PATH", with no controllers under v2.
std::vector<fs::path> folders_of(const fs::path& membership, const fs::path& mount,
                                 const std::string& controller) {
  std::vector<fs::path> folders;
  for (const std::string& line : split(read_kernel_file(membership), '\n')) {
    const std::size_t first = line.find(':');
    const std::size_t second = line.find(':', first + 1);
    if (second == std::string::npos) continue;
    const auto controllers = split(line.substr(first + 1, second - first - 1), ',');
    if (!controllers.empty() && std::ranges::count(controllers, controller) == 0) continue;
    const fs::path root = controllers.empty() ? mount : mount / controller;
    for (fs::path group = fs::path(line.substr(second + 1)).relative_path();;
         group = group.parent_path()) {
      folders.push_back(root / group);
      if (group.empty()) break;
    }
  }
  return folders;
}

std::optional<double> quota_in(const fs::path& folder) {
  auto microseconds = kernel_number(folder / "cpu.cfs_quota_us");
  auto period = kernel_number(folder / "cpu.cfs_period_us");
  if (const auto both = split(read_kernel_file(folder / "cpu.max"), ' '); both.size() == 2) {
    microseconds = parse_count(both[0]);
    period = parse_count(both[1]);
  }
  if (!microseconds || !period || *microseconds <= 0) return std::nullopt;
  return static_cast<double>(*microseconds) / static_cast<double>(*period);
}

// Paths would not do: every container calls its own group "/".
std::string identity_of(const fs::path& folder) {
  struct stat status{};
  ::stat(folder.c_str(), &status);
  return std::to_string(status.st_ino);
}

}  // namespace

ControlGroup::ControlGroup(const fs::path& membership, const fs::path& mount)
    : cpu_folders_(folders_of(membership, mount, "cpu")),
      memory_folders_(folders_of(membership, mount, "memory")) {}

std::optional<ControlGroup::CpuQuota> ControlGroup::cpu_quota() const {
  std::optional<CpuQuota> tightest;
  for (const fs::path& folder : cpu_folders_) {
    const auto cpus = quota_in(folder);
    if (cpus && (!tightest || *cpus <= tightest->cpus)) tightest = {*cpus, identity_of(folder)};
  }
  return tightest;
}

std::optional<std::int64_t> ControlGroup::memory_limit() const {
  std::optional<std::int64_t> tightest;
  for (const fs::path& folder : memory_folders_) {
    for (const char* name : {"memory.max", "memory.limit_in_bytes"}) {
      const auto limit = kernel_number(folder / name);
      if (limit && (!tightest || *limit < *tightest)) tightest = limit;
    }
  }
  return tightest;
}

double ControlGroup::throttled_seconds() const {
  double seconds = 0;
  for (const fs::path& folder : cpu_folders_) {
    const fs::path counters = folder / "cpu.stat";
    seconds += 1e-6 * static_cast<double>(kernel_number(counters, "throttled_usec").value_or(0)) +
               1e-9 * static_cast<double>(kernel_number(counters, "throttled_time").value_or(0));
  }
  return seconds;
}

}  // namespace shakedown
