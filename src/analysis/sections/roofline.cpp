#include <fmt/format.h>

#include "analysis/ceilings.hpp"
#include "analysis/naming.hpp"
#include "analysis/sections/sections.hpp"
#include "analysis/wording.hpp"

namespace shakedown {
namespace {

double intensity_of(const Entry& entry) {
  return entry.figure("operations_per_second") / entry.figure("memory_bytes_per_second");
}

// The trainings of one machine in one precision, under that precision's roof.
struct Roof {
  const Entry* probe;
  std::string name;
  double bandwidth;
  double peak;
  Entries trainings;
};

void add_roofs(const Entries& machine, const Entry* probe, const std::string& name,
               const std::vector<std::string>& precisions, std::vector<Roof>& roofs) {
  for (const std::string& precision : precisions) {
    const Entries trainings = those(machine, [&](const Entry& entry) {
      return entry.objection().empty() && intensity_of(entry) > 0 &&
             entry.setting("precision") == precision;
    });
    const Roof roof{probe, precision == "fp32" ? name : fmt::format("{}, {}", name, precision),
                    memory_ceiling_of(machine), product_ceiling_of(machine, precision), trainings};
    if (roof.bandwidth > 0 && roof.peak > 0 && (precision == "fp32" || !trainings.empty()))
      roofs.push_back(roof);
  }
}

Chart chart_of(std::vector<Roof> roofs) {
  std::string note = "Lines are the ceilings, in fp32 unless named otherwise; marks are trainings.";
  keep_first(roofs, most_lines, note);
  double least = INFINITY;
  double most = 0;
  for (const Roof& roof : roofs) {
    std::vector<double> intensities{roof.peak / roof.bandwidth / 4, roof.peak / roof.bandwidth * 2};
    for (const Entry* entry : roof.trainings) intensities.push_back(intensity_of(*entry));
    least = std::min(least, std::ranges::min(intensities) / 2);
    most = std::max(most, std::ranges::max(intensities) * 2);
  }
  using enum Axis::Scale;
  Plot plot{{"operations for each byte", "", logarithmic},
            {"operations a second", "1/s", logarithmic},
            {}};
  std::vector<std::string> tagged;
  for (const Roof& roof : roofs) {
    const std::size_t system = roof.probe->system;
    plot.lines.push_back({roof.name,
                          system,
                          {{least, least * roof.bandwidth},
                           {roof.peak / roof.bandwidth, roof.peak},
                           {most, roof.peak}},
                          Line::Style::plain,
                          ""});
    for (const Entry* entry : roof.trainings) {
      const std::string& benchmark = entry->result->benchmark;
      const bool is_first = std::ranges::count(tagged, benchmark) == 0;
      if (is_first) tagged.push_back(benchmark);
      plot.lines.push_back({"",
                            system,
                            {{intensity_of(*entry), entry->figure("operations_per_second")}},
                            Line::Style::marks,
                            is_first ? benchmark : ""});
    }
  }
  return {"Roofline", note, plot};
}

}  // namespace

Section roofline_section(const Study& study) {
  Section section{"Roofline",
                  "The most that memory and arithmetic allow, and how near each training comes. "
                  "Data that stays in a cache can pass the sloping part.",
                  {},
                  {},
                  {}};
  std::vector<Entries> machines =
      grouped(study.runs.entries, [](const Entry* entry) { return machine_of(*entry); });
  std::erase_if(machines, [](const Entries& same) { return memory_probe_of(same) == nullptr; });
  Entries probes;
  for (const Entries& same : machines) probes.push_back(memory_probe_of(same));
  const std::vector<std::string> names = names_of(probes);

  const std::vector<std::string> precisions{"fp64", "fp32", "tf32", "bf16", "fp16"};
  Table table{"Ceilings", "", {{"system", "run on", "memory"}}, "llrrrrrr"};
  table.rows[0].insert(table.rows[0].end(), precisions.begin(), precisions.end());
  std::vector<Roof> roofs;
  for (std::size_t i = 0; i < machines.size(); ++i) {
    std::vector row{names[i], probes[i]->layout(), rounded(memory_ceiling_of(machines[i]), "B/s")};
    for (const std::string& precision : precisions)
      row.push_back(rounded(product_ceiling_of(machines[i], precision), "FLOP/s"));
    table.rows.push_back(std::move(row));
    add_roofs(machines[i], probes[i], names[i], precisions, roofs);
  }
  section.tables.push_back(std::move(table));
  if (!roofs.empty()) section.charts.push_back(chart_of(roofs));
  if (machines.size() == 1 && !roofs.empty()) {
    section.findings.push_back(fmt::format(
        "{}: its memory moves {}, and its matrix products reach {}.{}", roofs[0].name,
        rounded(roofs[0].bandwidth, "B/s"), rounded(roofs[0].peak, "FLOP/s"), caveat_for(probes)));
  }
  return section;
}

}  // namespace shakedown
