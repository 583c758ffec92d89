#include "analysis/ceilings.hpp"

#include <functional>

namespace shakedown {
namespace {

constexpr const char* triad = "triad_bytes_per_second";

}  // namespace

std::string machine_of(const Entry& entry) {
  std::string key = entry.file->path;
  for (const char* name : {"device", "nodes", "ranks", "threads", "simd"})
    key += '\n' + entry.setting(name);
  return key;
}

const Entry* memory_probe_of(const Entries& entries) {
  const Entries probes =
      those(entries, [](const Entry& entry) { return entry.passed() && entry.has(triad); });
  if (probes.empty()) return nullptr;
  // Arrays that fit in a cache move faster than memory can, so they count only if all do.
  return std::ranges::max(probes, {}, [](const Entry* probe) {
    return std::pair(!probe->is_flagged(flags::fits_in_cache), probe->figure(triad));
  });
}

double memory_ceiling_of(const Entries& entries) {
  const Entry* probe = memory_probe_of(entries);
  return probe == nullptr ? NAN : probe->figure(triad);
}

double product_ceiling_of(const Entries& entries, const std::string& precision) {
  const std::string figure = "gemm_" + precision + "_flops";
  double ceiling = NAN;
  for (const Entry* entry : entries) {
    if (entry->passed()) ceiling = std::fmax(ceiling, entry->figure(figure));
  }
  return ceiling;
}

void add_shares_of_ceilings(const Entries& entries) {
  for (const Entries& same : grouped(entries, [](const Entry* one) { return machine_of(*one); })) {
    const Entries probes = those(same, [](const Entry& entry) { return !entry.is_training(); });
    const double memory = memory_ceiling_of(probes);
    for (const Entry* entry : those(same, std::mem_fn(&Entry::is_training))) {
      const auto add = [&](const char* name, const char* rate, double ceiling) {
        if (entry->has(rate))
          entry->derive(name, "1", scaled(entry->metric(rate)->repeats, 1 / ceiling));
      };
      add("share_of_memory_ceiling", "memory_bytes_per_second", memory);
      add("share_of_gemm_ceiling", "operations_per_second",
          product_ceiling_of(probes, entry->setting("precision")));
    }
  }
}

}  // namespace shakedown
