#include "analysis/ceilings.hpp"

#include <algorithm>

namespace shakedown {
namespace {

bool is_same_machine(const CaseResult& a, const CaseResult& b) {
  return std::ranges::all_of(
      std::initializer_list<const char*>{"device", "nodes", "ranks", "threads", "simd"},
      [&](const char* name) { return text_of(a.parameters, name) == text_of(b.parameters, name); });
}

void add_share(const Results& results, CaseResult& one, const std::string& name,
               const std::string& rate, const std::string& limit) {
  const Metric* reached = one.find_metric(rate);
  double ceiling = 0;
  for (const CaseResult& other : results.cases) {
    const Metric* measured = other.find_metric(limit);
    if (measured != nullptr && other.status == "passed" && is_same_machine(one, other))
      ceiling = std::max(ceiling, measured->value());
  }
  if (reached == nullptr || ceiling == 0) return;
  Metric share{name, "1", reached->repeats};
  for (double& value : share.repeats) value /= ceiling;
  one.metrics.push_back(std::move(share));
}

}  // namespace

void add_shares_of_ceilings(Results& results) {
  for (CaseResult& one : results.cases) {
    if (one.find_metric("operations_per_second") == nullptr) continue;
    add_share(results, one, "share_of_memory_ceiling", "memory_bytes_per_second",
              "triad_bytes_per_second");
    add_share(results, one, "share_of_gemm_ceiling", "operations_per_second",
              "gemm_" + text_of(one.parameters, "precision") + "_flops");
  }
}

}  // namespace shakedown
