#include <fmt/format.h>

#include "analysis/naming.hpp"
#include "analysis/sections/sections.hpp"
#include "analysis/wording.hpp"
#include "base/text.hpp"

namespace shakedown {
namespace {

// The median of each link's measurements. Nodes are numbered in the order of their first ranks.
std::optional<HeatMap> links_of(const Entry& entry) {
  const Samples* from = entry.samples("link_from");
  const Samples* to = entry.samples("link_to");
  const Samples* rates = entry.samples("link_bytes_per_second");
  if (from == nullptr || to == nullptr || rates == nullptr) return std::nullopt;
  // A case that ran on other hosts than the file's table has names them itself.
  HeatMap map{split(entry.detail("hosts"), ','), {}, "B/s"};
  if (map.names.empty()) map.names = values_over_ranks(entry.file->results, "host");
  const std::size_t nodes = map.names.size();
  const auto is_node = [&](double index) {
    return index >= 0 && index < static_cast<double>(nodes);
  };
  std::map<std::size_t, std::vector<double>> measured;
  for (std::size_t i = 0; i < rates->values.size(); ++i) {
    if (!is_node(from->values.at(i)) || !is_node(to->values.at(i)) || std::isnan(rates->values[i]))
      continue;
    measured[static_cast<std::size_t>(from->values[i]) * nodes +
             static_cast<std::size_t>(to->values[i])]
        .push_back(rates->values[i]);
  }
  if (measured.empty()) return std::nullopt;
  map.values.assign(nodes * nodes, NAN);
  for (const auto& [place, values] : measured) map.values[place] = median(values);
  return map;
}

}  // namespace

Section health_section(const Study& study) {
  Section section{"Health", "Each node and link against the others of its cluster.", {}, {}, {}};
  const Entries checks =
      those(study.runs.entries, [](const Entry& entry) { return entry.has("suspect_nodes"); });
  const std::vector<std::string> names = names_of(checks);
  Table table{"Verdicts", "", {{"system", "verdict", "evidence"}}, "lll"};
  std::map<std::string, std::vector<std::string>> systems;
  for (std::size_t i = 0; i < checks.size(); ++i) {
    const std::string verdict = checks[i]->detail("verdict");
    const std::string exclude = checks[i]->detail("exclude");
    systems[exclude.empty() ? verdict : fmt::format("{}; exclude {}", verdict, exclude)].push_back(
        names[i]);
    table.rows.push_back({names[i], verdict, checks[i]->detail("evidence")});
    if (section.charts.size() >= most_lines) continue;
    if (auto map = links_of(*checks[i])) {
      section.charts.push_back(
          {names[i] + ": bandwidth of each link",
           "From the node of the row to that of the column. Grey was not measured.",
           std::move(*map)});
    }
  }
  for (const auto& [verdict, named] : systems)
    section.findings.push_back(fmt::format("The verdict on {}: {}.", listed(named), verdict));
  section.tables.push_back(std::move(table));
  return section;
}

}  // namespace shakedown
