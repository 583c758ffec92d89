// The energy of a node's processors and their memory, from RAPL. Usually only root can read it.
#pragma once

#include <cstdint>
#include <filesystem>
#include <vector>

namespace shakedown {

class CpuEnergy {
 public:
  explicit CpuEnergy(const std::filesystem::path& zones = "/sys/class/powercap");

  [[nodiscard]] bool is_readable() const { return !counters_.empty(); }
  // Since construction. The counters wrap round within minutes, so ask more often than that.
  double joules();

 private:
  struct Counter {
    std::filesystem::path file;
    std::int64_t range;
    std::int64_t last;
  };
  std::vector<Counter> counters_;
  std::int64_t microjoules_ = 0;
};

}  // namespace shakedown
