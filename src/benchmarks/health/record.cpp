#include "benchmarks/health/record.hpp"

#include "base/text.hpp"

namespace shakedown::health {
namespace {

// Of one rank or link, not of all together.
void add_median_and_least(const Quantity& rate, std::vector<double> values, Outcome& outcome) {
  std::erase_if(values, [](double value) { return std::isnan(value); });
  if (values.empty()) return;
  outcome.figures.push_back({fmt::format("median_{}", rate.name), rate.unit, median(values)});
  outcome.figures.push_back(
      {fmt::format("least_{}", rate.name), rate.unit, std::ranges::min(values)});
}

void record_links(const Fleet& fleet, Outcome& outcome) {
  if (fleet.links.empty()) return;
  const std::vector<Kind> kinds = link_kinds(fleet);
  Series from{"link_from", "1", {}};
  Series to{"link_to", "1", {}};
  Series rates{link_rate.name, link_rate.unit, {}};
  for (const Link& link : fleet.links) {
    from.values.push_back(static_cast<double>(link.route.from));
    to.values.push_back(static_cast<double>(link.route.to));
    rates.values.push_back(link.rate());
  }
  add_median_and_least(link_rate, rates.values, outcome);
  outcome.curves = {from, to, rates, {link_kinds_name, "1", {kinds.begin(), kinds.end()}}};
  outcome.details["links"] = fleet.link_setup;
}

}  // namespace

std::vector<Series> series_of_rank(const Fleet& fleet, std::size_t rank) {
  const Member& member = fleet.ranks[rank];
  std::vector<Series> series{{part_kinds_name, "1", {static_cast<double>(part_kind(member))}},
                             {rate_kinds_name, "1", {static_cast<double>(rate_kind(member))}}};
  for (const Quantity& part : node_parts)
    series.push_back({part.name, part.unit, {member.parts.at(part.name)}});
  const auto add = [&](const Quantity& quantity) {
    series.push_back({quantity.name, quantity.unit, {figure_of(fleet, rank, quantity)}});
  };
  std::ranges::for_each(rank_rates, add);
  std::ranges::for_each(gauges, add);
  return series;
}

void record_verdict(const Fleet& fleet, const Verdict& verdict, Outcome& outcome) {
  outcome.figures.push_back(
      {"suspect_nodes", "1", static_cast<double>(verdict.exclude.size()), true});
  outcome.figures.push_back(
      {"suspect_links", "1", static_cast<double>(verdict.suspect_links), true});
  for (const Quantity& rate : rank_rates) {
    std::vector<double> values(fleet.ranks.size());
    for (std::size_t rank = 0; rank < values.size(); ++rank)
      values[rank] = figure_of(fleet, rank, rate);
    add_median_and_least(rate, values, outcome);
  }
  record_links(fleet, outcome);
  outcome.details["verdict"] = verdict.word;
  outcome.details["evidence"] = join(verdict.evidence, "\n");
  outcome.details["exclude"] = join(verdict.exclude, ",");
  if (!verdict.exclude.empty()) {
    outcome.failed_check =
        "reject; leave the suspects out with --exclude=" + join(verdict.exclude, ",");
  } else if (verdict.is_rejection()) {
    outcome.failed_check = "reject; no node is to blame, but " + verdict.evidence[0];
  }
}

}  // namespace shakedown::health
