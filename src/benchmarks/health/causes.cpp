#include "benchmarks/health/causes.hpp"

#include <fmt/format.h>

#include "base/units.hpp"

namespace shakedown::health {
namespace {

std::string meaning_of(std::string_view gauge) {
  if (gauge == cpu_share.name) return " (another process, or a quota, takes its CPUs)";
  return gauge == late_over_early.name ? " (it slows down under load)" : "";
}

}  // namespace

std::string shortfall(const Quantity& quantity, const Standing& standing) {
  const bool by_fellows = standing.value < standing.fellows.least;
  const double expected = by_fellows ? standing.fellows.usual : standing.floor;
  return fmt::format("{} is {}, {:.1f}% below {} {}", quantity.name,
                     format_quantity(standing.value, quantity.unit),
                     100 * (1 - standing.value / expected),
                     by_fellows ? "its fellows'" : "the baseline's floor of",
                     format_quantity(expected, quantity.unit));
}

std::vector<std::vector<std::string>> odd_traits(const Fleet& fleet) {
  std::map<std::pair<Kind, std::string>, std::map<std::string, std::size_t>> tallies;
  for (const Member& rank : fleet.ranks) {
    for (const auto& [name, value] : rank.traits) ++tallies[{part_kind(rank), name}][value];
  }
  std::vector<std::vector<std::string>> odd;
  for (const Member& rank : fleet.ranks) {
    std::vector<std::string>& own = odd.emplace_back();
    for (const auto& [name, value] : rank.traits) {
      const auto& tally = tallies[{part_kind(rank), name}];
      const auto usual = std::ranges::max_element(tally, {}, [](auto& one) { return one.second; });
      if (usual->first != value)
        own.push_back(fmt::format("{} is {}, and its fellows' {}", name, value, usual->first));
    }
  }
  return odd;
}

std::vector<std::vector<std::string>> likely_causes(const Fleet& fleet, const Rules& rules) {
  std::vector<std::vector<std::string>> causes(fleet.ranks.size());
  for (const Quantity& gauge : gauges) {
    for (const Standing& one : rank_standings(fleet, rules, gauge)) {
      if (one.is_short())
        causes[one.subject].push_back(shortfall(gauge, one) + meaning_of(gauge.name));
    }
  }
  const auto traits = odd_traits(fleet);
  for (std::size_t rank = 0; rank < causes.size(); ++rank) {
    std::string throttling;
    for (const std::vector<Reading>& test : fleet.tests) {
      if (!test[rank].throttling.empty()) throttling = test[rank].throttling;
    }
    if (!throttling.empty()) causes[rank].push_back("the GPU reports throttling by " + throttling);
    std::ranges::copy(traits[rank], std::back_inserter(causes[rank]));
  }
  return causes;
}

}  // namespace shakedown::health
