#include "analysis/sections/sections.hpp"

#include <fmt/format.h>

#include "analysis/wording.hpp"
#include "base/text.hpp"

namespace shakedown {
namespace {

std::string subtitle_of(const Runs& runs) {
  std::vector<std::string> days;
  days.reserve(runs.files.size());
  for (const ResultsFile& file : runs.files)
    days.push_back(text_of(file.results.run, "start_time").substr(0, 10));
  const auto [first, last] = std::ranges::minmax(days);
  return fmt::format("{} from {}, measured {}", counted(std::ssize(runs.entries), "case"),
                     counted(std::ssize(runs.files), "run"),
                     first == last ? "on " + first : fmt::format("from {} to {}", first, last));
}

}  // namespace

Document document_of(const Study& study, bool all) {
  using Make = Section (*)(const Study&);
  const std::vector<Make> every{side_by_side_section, cost_section,     scaling_section,
                                learning_section,     roofline_section, bandwidth_section,
                                storage_section,      depth_section,    device_section,
                                health_section,       trust_section,    inventory_section};
  const std::vector<Make> derived{side_by_side_section, cost_section, scaling_section,
                                  storage_section};
  const std::vector<std::string>& labels = study.runs.labels;
  Document document{
      labels.size() <= 3 ? listed(labels) : counted(std::ssize(labels), "system") + " compared",
      subtitle_of(study.runs),
      {}};
  for (const Make make : all ? every : derived) {
    Section section = make(study);
    std::erase_if(section.tables, [&](const Table& table) {
      return table.rows.size() < 2 || !(all || table.is_derived);
    });
    for (Table& table : section.tables) table.drop_empty_columns();
    const bool has_more = !section.charts.empty() || !section.findings.empty();
    if (!section.tables.empty() || (all && has_more))
      document.sections.push_back(std::move(section));
  }
  return document;
}

void keep_best(std::vector<Standing>& standings, std::size_t most, std::string& note) {
  const auto systems = grouped(standings, [](const Standing& one) { return one.entry->system; });
  if (systems.size() > 1 && standings.size() > std::max(most_lines, systems.size())) {
    note += " Each system is shown at its best.";
    standings.clear();
    for (const std::vector<Standing>& own : systems) standings.push_back(own[0]);
  }
  keep_first(standings, most, note);
}

Entries firsts_of(const std::vector<Entries>& groups) {
  Entries firsts;
  for (const Entries& group : groups) firsts.push_back(group[0]);
  return firsts;
}

std::string remarks_on(const Standing& standing) {
  std::vector<std::string> remarks{
      standing.objection.empty() ? "" : "not ranked: " + standing.objection,
      join(standing.entry->result->flags, ", ")};
  std::erase(remarks, "");
  return join(remarks, "; ");
}

std::string caveat_for(const Entries& entries) {
  std::vector<std::string> names;
  for (const Entry* entry : entries) {
    for (const std::string& flag : entry->result->flags) add_once(names, flag);
  }
  return names.empty() ? "" : fmt::format(" These figures are flagged {}.", listed(names));
}

}  // namespace shakedown
