#include "analysis/ceilings.hpp"

namespace shakedown {

std::string machine_of(const Entry& entry) {
  std::string key = entry.file->path;
  for (const char* name : {"device", "nodes", "ranks", "threads", "simd"})
    key += '\n' + entry.setting(name);
  return key;
}

double ceiling_of(const Entries& entries, const std::string& figure) {
  double ceiling = NAN;
  for (const Entry* entry : entries) {
    if (entry->passed()) ceiling = std::fmax(ceiling, entry->figure(figure));
  }
  return ceiling;
}

void add_shares_of_ceilings(const Entries& entries) {
  for (const Entries& same : grouped(entries, [](const Entry* one) { return machine_of(*one); })) {
    const Entries probes = those(same, [](const Entry& entry) { return !entry.is_training(); });
    for (const Entry* entry : same) {
      const auto add = [&](const char* name, const char* rate, const std::string& limit) {
        if (!entry->has(rate)) return;
        std::vector<double> shares = entry->metric(rate)->repeats;
        for (double& share : shares) share /= ceiling_of(probes, limit);
        entry->derive(name, "1", shares);
      };
      add("share_of_memory_ceiling", "memory_bytes_per_second", "triad_bytes_per_second");
      add("share_of_gemm_ceiling", "operations_per_second",
          "gemm_" + entry->setting("precision") + "_flops");
    }
  }
}

}  // namespace shakedown
