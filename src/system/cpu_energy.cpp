#include "system/cpu_energy.hpp"

#include "system/kernel_files.hpp"

namespace shakedown {

CpuEnergy::CpuEnergy(const std::filesystem::path& zones) {
  for (const std::filesystem::path& zone : kernel_folder(zones)) {
    // A package includes its cores but not its memory. The -mmio zones repeat the packages.
    const std::string name = read_kernel_file(zone / "name");
    if (!zone.filename().string().starts_with("intel-rapl:")) continue;
    if (!name.starts_with("package") && !name.starts_with("dram")) continue;
    const auto now = kernel_number(zone / "energy_uj");
    const auto range = kernel_number(zone / "max_energy_range_uj");
    if (now && range) counters_.push_back({zone / "energy_uj", *range, *now});
  }
}

double CpuEnergy::joules() {
  for (Counter& counter : counters_) {
    const std::int64_t now = kernel_number(counter.file).value_or(counter.last);
    microjoules_ += now - counter.last + (now < counter.last ? counter.range : 0);
    counter.last = now;
  }
  return 1e-6 * static_cast<double>(microjoules_);
}

}  // namespace shakedown
