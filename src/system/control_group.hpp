// The limits that a container or a scheduler has put on this process, under cgroups v1 or v2.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace shakedown {

class ControlGroup {
 public:
  explicit ControlGroup(const std::filesystem::path& membership = "/proc/self/cgroup",
                        const std::filesystem::path& mount = "/sys/fs/cgroup");

  struct CpuQuota {
    double cpus;
    std::string owner;  // processes with the same owner share the quota
  };
  // The tightest limit of this group and its ancestors.
  [[nodiscard]] std::optional<CpuQuota> cpu_quota() const;
  [[nodiscard]] std::optional<std::int64_t> memory_limit() const;

  // How long the quota has held the group back.
  [[nodiscard]] double throttled_seconds() const;

 private:
  // Each from the group itself up to the root.
  std::vector<std::filesystem::path> cpu_folders_;
  std::vector<std::filesystem::path> memory_folders_;
};

}  // namespace shakedown
