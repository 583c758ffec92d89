#include "benchmarks/health/standings.hpp"

#include <set>

#include "base/statistics.hpp"

namespace shakedown::health {
namespace {

std::vector<double> tests_of(const Fleet& fleet, std::size_t rank, const Quantity& quantity) {
  std::vector<double> values;
  for (const std::vector<Reading>& test : fleet.tests) {
    const Figures& figures = test[rank].figures;
    if (const auto found = figures.find(quantity.name); found != figures.end())
      values.push_back(found->second);
  }
  return values;
}

}  // namespace

double figure_of(const Fleet& fleet, std::size_t rank, const Quantity& quantity) {
  return median(tests_of(fleet, rank, quantity));
}

std::vector<Standing> rank_standings(const Fleet& fleet, const Rules& rules,
                                     const Quantity& quantity) {
  struct Group {
    std::vector<std::size_t> ranks;
    std::vector<std::vector<double>> tests;
    std::vector<double> values;
    std::set<std::size_t> nodes;
  };
  std::map<Kind, Group> groups;
  for (std::size_t rank = 0; rank < fleet.ranks.size(); ++rank) {
    std::vector<double> tests = tests_of(fleet, rank, quantity);
    if (tests.empty()) continue;
    Group& group = groups[rate_kind(fleet.ranks[rank])];
    group.ranks.push_back(rank);
    group.values.push_back(median(tests));
    group.tests.push_back(std::move(tests));
    group.nodes.insert(fleet.ranks[rank].node);
  }
  std::vector<Standing> standings;
  for (const auto& [kind, group] : groups) {
    const Norm norm =
        group.ranks.size() < fewest_to_compare
            ? Norm{}
            : norm_of_rates(group.values, rules.tolerances.rank, error_of_medians(group.tests));
    const double floor =
        rules.baseline.floor_of(quantity, kind, fleet.ranks[group.ranks[0]].hardware);
    for (std::size_t i = 0; i < group.ranks.size(); ++i)
      standings.push_back({group.ranks[i], group.values[i], norm, group.nodes.size(), floor});
  }
  return standings;
}

std::vector<Standing> part_standings(const Fleet& fleet, const Rules& rules, const Quantity& part) {
  std::map<Kind, std::vector<std::size_t>> groups;
  for (const std::size_t rank : fleet.leaders())
    groups[part_kind(fleet.ranks[rank])].push_back(rank);
  std::vector<Standing> standings;
  for (const auto& [kind, ranks] : groups) {
    std::vector<double> values(ranks.size());
    std::ranges::transform(ranks, values.begin(),
                           [&](std::size_t rank) { return fleet.ranks[rank].parts.at(part.name); });
    const Norm norm = norm_of_part(part, values);
    const double floor = rules.baseline.floor_of(part, kind, fleet.ranks[ranks[0]].hardware);
    for (std::size_t i = 0; i < ranks.size(); ++i)
      standings.push_back({ranks[i], values[i], norm, ranks.size(), floor});
  }
  return standings;
}

// The norm is taken over nodes, since one sick node of four has half of all links. It comes from
// first tests only: a retest has the network to itself.
std::vector<Standing> link_standings(const Fleet& fleet, const Rules& rules) {
  const std::vector<Kind> kinds = link_kinds(fleet);
  const std::vector<std::size_t> leaders = fleet.leaders();
  std::map<Kind, std::map<std::size_t, std::vector<double>>> rates_by_node;
  for (std::size_t i = 0; i < kinds.size(); ++i) {
    const Link& link = fleet.links[i];
    for (const std::size_t end : {link.route.from, link.route.to})
      rates_by_node[kinds[i]][end].push_back(link.rates[0]);
  }
  std::map<Kind, Standing> expected;
  for (const auto& [kind, nodes] : rates_by_node) {
    Standing& standing = expected[kind];
    std::vector<double> typical;
    std::set<std::string> hardware;
    for (const auto& [node, rates] : nodes) {
      typical.push_back(upper_median(rates));
      hardware.insert(fleet.ranks[leaders[node]].hardware);
    }
    standing.like_nodes = nodes.size();
    if (nodes.size() >= fewest_to_compare)
      standing.fellows = norm_of_rates(typical, rules.tolerances.link);
    // Between unlike nodes, the slower end sets the pace.
    for (const std::string& end : hardware)
      standing.floor = std::fmin(standing.floor, rules.baseline.floor_of(link_rate, kind, end));
  }
  std::vector<Standing> standings;
  standings.reserve(kinds.size());
  for (std::size_t i = 0; i < kinds.size(); ++i) {
    Standing& standing = standings.emplace_back(expected[kinds[i]]);
    standing.subject = i;
    standing.value = fleet.links[i].rate();
  }
  return standings;
}

}  // namespace shakedown::health
