#include "benchmarks/health/verdict.hpp"

#include <fmt/format.h>

#include <set>

#include "base/text.hpp"
#include "benchmarks/health/causes.hpp"
#include "benchmarks/health/findings.hpp"

namespace shakedown::health {
namespace {

// What the comparisons could not show.
struct Gaps {
  std::set<std::string> without_floor;   // figures
  std::set<std::string> unmeasured;      // figures that the baseline has a floor for
  std::set<std::string> uncompared;      // hosts, with neither a floor nor enough like nodes
  std::set<std::string> far_ahead;       // hosts
  std::set<std::string> with_idle_gpus;  // hosts
  double widest_allowance = 0;           // by which a rank could be slower than its fellows
  bool has_uncompared_links = false;
};

Gaps gaps_in(const Fleet& fleet, const Rules& rules) {
  Gaps gaps;
  const auto is_compared = [&](const Quantity& rate, const Standing& one) {
    if (std::isnan(one.floor)) gaps.without_floor.insert(rate.name);
    return !std::isnan(one.floor) || one.like_nodes >= fewest_to_compare;
  };
  std::map<std::string, std::set<std::string>> measured;  // by hardware
  for (const Quantity& rate : rank_rates) {
    for (const Standing& one : rank_standings(fleet, rules, rate)) {
      const Member& rank = fleet.ranks[one.subject];
      measured[rank.hardware].insert(rate.name);
      if (!is_compared(rate, one)) gaps.uncompared.insert(rank.host);
      gaps.widest_allowance =
          std::fmax(gaps.widest_allowance, 1 - one.fellows.least / one.fellows.usual);
      if (one.value - one.fellows.usual > 2 * (one.fellows.usual - one.fellows.least))
        gaps.far_ahead.insert(rank.host);
    }
  }
  for (const Standing& one : link_standings(fleet, rules))
    gaps.has_uncompared_links |= !is_compared(link_rate, one);
  for (auto& [hardware, names] : measured) {
    for (const Quantity& part : node_parts) names.insert(part.name);
    if (!fleet.links.empty()) names.insert(link_rate.name);
    for (const std::string& name : rules.baseline.demands_on(hardware)) {
      if (!names.contains(name)) gaps.unmeasured.insert(name);
    }
  }
  std::map<std::size_t, double> ranks_on;
  for (const Member& rank : fleet.ranks) ++ranks_on[rank.node];
  for (const Member& rank : fleet.ranks) {
    if (rank.parts.at(gpus.name) > ranks_on[rank.node]) gaps.with_idle_gpus.insert(rank.host);
  }
  return gaps;
}

std::string listed(const std::set<std::string>& names) {
  return join({names.begin(), names.end()}, ", ");
}

std::string extent_of(const Fleet& fleet) {
  const auto nodes = std::ssize(fleet.leaders());
  const auto links = std::ssize(fleet.links);
  const std::int64_t possible = nodes * (nodes - 1);
  return fmt::format("Tested {} on {}, {}, and {}", counted(std::ssize(fleet.ranks), "rank"),
                     counted(nodes, "node"), counted(std::ssize(fleet.tests), "time"),
                     links == possible
                         ? counted(links, "link")
                         : fmt::format("a sample of {} of {} links", links, possible));
}

void add_notes(const Fleet& fleet, const Rules& rules, const Gaps& gaps,
               std::vector<std::string>& lines) {
  const auto note = [&](const char* text, const std::set<std::string>& names) {
    if (!names.empty()) lines.push_back(fmt::format("{}: {}", text, listed(names)));
  };
  note(
      "With no floor, a node needs two others of the same hardware, ranks and threads. Too few for",
      gaps.uncompared);
  if (gaps.has_uncompared_links)
    lines.emplace_back("With no floor, links need three nodes to be compared");
  if (gaps.widest_allowance > rules.tolerances.rank + 0.005) {
    lines.push_back(
        fmt::format("Figures scatter, so in one of them a rank {:.0f}% slow could pass. More "
                    "--seconds may help",
                    100 * gaps.widest_allowance));
  }
  note("GPUs without a rank were not tested, on", gaps.with_idle_gpus);
  note("The others may share a fault, since these are far faster", gaps.far_ahead);
  note("The baseline has floors for what this job could not measure", gaps.unmeasured);
  if (rules.baseline.is_given()) {
    note("The baseline lacks floors, on some or all nodes, for", gaps.without_floor);
  } else {
    lines.emplace_back("With no --baseline, a fault that all nodes share cannot show");
  }
  std::map<std::string, std::set<std::string>> hosts_by_trait;
  const auto traits = odd_traits(fleet);
  for (std::size_t rank = 0; rank < traits.size(); ++rank) {
    for (const std::string& trait : traits[rank])
      hosts_by_trait[trait].insert(fleet.ranks[rank].host);
  }
  for (const auto& [trait, hosts] : hosts_by_trait)
    lines.push_back(fmt::format("On {}, {}", listed(hosts), trait));
}

}  // namespace

Verdict judge(const Fleet& fleet, const Rules& rules) {
  constexpr std::size_t most_listed_links = 100;
  Verdict verdict;
  std::size_t unlisted = 0;
  const std::vector<std::size_t> leaders = fleet.leaders();
  for (const Finding& finding : find_faults(fleet, rules)) {
    if (finding.node) {
      const std::string& host = fleet.ranks[leaders[*finding.node]].host;
      if (verdict.exclude.empty() || verdict.exclude.back() != host)
        verdict.exclude.push_back(host);
    }
    verdict.suspect_links += finding.links;
    if (finding.links == 1 && verdict.suspect_links > most_listed_links) {
      ++unlisted;
    } else {
      verdict.evidence.push_back(finding.text);
    }
  }
  if (unlisted > 0) verdict.evidence.push_back(fmt::format("{} more links are bad", unlisted));
  verdict.evidence.push_back(extent_of(fleet));
  const Gaps gaps = gaps_in(fleet, rules);
  add_notes(fleet, rules, gaps, verdict.evidence);

  if (verdict.is_rejection()) {
    verdict.word = "reject";
  } else if (gaps.without_floor.empty() && gaps.unmeasured.empty() && gaps.with_idle_gpus.empty()) {
    verdict.word = "accept";
  } else if (!gaps.uncompared.empty() || gaps.has_uncompared_links ||
             leaders.size() < fewest_to_compare) {
    verdict.word = "too few nodes to tell";
  } else {
    verdict.word = "uniform";
  }
  return verdict;
}

}  // namespace shakedown::health
