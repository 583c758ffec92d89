// The sections that draw a figure against a setting: bandwidth by size, and memory by depth.
#include <fmt/format.h>

#include <functional>

#include "analysis/naming.hpp"
#include "analysis/sections/sections.hpp"
#include "analysis/wording.hpp"
#include "base/text.hpp"
#include "base/units.hpp"

namespace shakedown {
namespace {

// Entries of one system that differ only in the swept setting, in its order.
std::vector<Entries> sweeps_of(const Entries& entries, const char* swept) {
  std::vector<Entries> sweeps = grouped(
      entries, [&](const Entry* entry) { return entry->file->path + family_of(*entry, {swept}); });
  for (Entries& sweep : sweeps)
    std::ranges::stable_sort(sweep, {}, [&](const Entry* entry) { return entry->number(swept); });
  return sweeps;
}

Chart chart_of(std::string title, std::vector<Entries> sweeps, Plot plot, const char* swept,
               const std::function<double(const Entry&)>& figure_of, std::string note) {
  keep_first(sweeps, most_lines, note);
  const std::vector<std::string> names = names_of(firsts_of(sweeps), swept);
  for (std::size_t i = 0; i < sweeps.size(); ++i) {
    Line line{names[i], sweeps[i][0]->system, {}, Line::Style::marked, ""};
    for (const Entry* entry : sweeps[i])
      line.points.emplace_back(entry->number(swept), figure_of(*entry));
    plot.lines.push_back(std::move(line));
  }
  return {std::move(title), std::move(note), std::move(plot)};
}

double bus_bandwidth(const Entry& entry) { return entry.figure("bus_bytes_per_second"); }

const Entry& peak_of(const Entries& sweep) {
  return *std::ranges::max(sweep, {}, [](const Entry* one) { return bus_bandwidth(*one); });
}

std::string size_of(const Entry& entry) { return rounded(entry.number("bytes"), "B"); }

std::string finding_of(const Entries& sweep) {
  const Entry& peak = peak_of(sweep);
  return fmt::format("{} on {} ({}): the bus bandwidth peaks at {}, with {}; {} take {}.{}",
                     peak.setting("op"), peak.label, peak.layout(),
                     rounded(bus_bandwidth(peak), "B/s"), size_of(peak), size_of(*sweep[0]),
                     rounded(sweep[0]->figure("seconds"), "s"), caveat_for({&peak, sweep[0]}));
}

Table table_of(const std::vector<Entries>& sweeps) {
  Table table{
      sweeps[0][0]->setting("op"), "", {{"system", "run on", "peak", "at", "flags"}}, "llrrl"};
  for (const Entries& sweep : sweeps) {
    const Entry& peak = peak_of(sweep);
    table.rows.push_back({peak.label, peak.layout(), rounded(bus_bandwidth(peak), "B/s"),
                          size_of(peak), join(peak.result->flags, ", ")});
  }
  return table;
}

}  // namespace

Section bandwidth_section(const Study& study) {
  Section section{"Collectives",
                  "Bus bandwidth is the speed that each link of a flat network would need to do as "
                  "well, so it can be compared between numbers of ranks.",
                  {},
                  {},
                  {}};
  const Entries exchanges = those(study.runs.entries, [](const Entry& entry) {
    return entry.objection().empty() && bus_bandwidth(entry) > 0;
  });
  for (const Entries& same :
       grouped(exchanges, [](const Entry* one) { return one->setting("op"); })) {
    const std::vector<Entries> sweeps = sweeps_of(same, "bytes");
    if (sweeps.size() == 1) section.findings.push_back(finding_of(sweeps[0]));
    section.tables.push_back(table_of(sweeps));
    section.charts.push_back(
        chart_of(same[0]->setting("op") + ": bus bandwidth by size", sweeps,
                 {{"size", "B", Axis::Scale::doubling}, {"bus bandwidth", "B/s"}, {}}, "bytes",
                 bus_bandwidth, "On the slowest rank."));
  }
  return section;
}

Section depth_section(const Study& study) {
  Section section{"Depth of trees", "What deeper trees take, in memory and in time.", {}, {}, {}};
  const Entries trees = those(study.runs.entries, [](const Entry& entry) {
    return entry.is_training() && entry.objection().empty() && !entry.setting("depth").empty();
  });
  for (const Entries& same :
       grouped(trees, [](const Entry* tree) { return tree->work_apart_from("depth"); })) {
    std::vector<Entries> sweeps = sweeps_of(same, "depth");
    std::erase_if(sweeps, [](const Entries& sweep) {
      return sweep[0]->number("depth") == sweep.back()->number("depth");
    });
    if (sweeps.empty() || section.charts.size() >= most_charts_of_a_kind) continue;
    const Entry& first = *sweeps[0][0];
    const std::string title = fmt::format("{}, {} rows", first.result->benchmark,
                                          format_count(std::llround(first.number("rows"))));
    const Axis depth{"depth", "", Axis::Scale::fitted};
    const auto memory = [](const Entry& entry) {
      return entry.figure(entry.is_on_gpu() ? "peak_device_bytes" : "peak_rss_bytes");
    };
    section.charts.push_back(chart_of(title + ": memory against depth", sweeps,
                                      {depth, {"peak memory", "B"}, {}}, "depth", memory,
                                      "Of the fullest rank; on a GPU, the GPU's memory."));
    section.charts.push_back(chart_of(
        title + ": time against depth", sweeps, {depth, {"training time", "s"}, {}}, "depth",
        [](const Entry& entry) { return entry.figure("train_seconds"); }, "Lower is better."));
  }
  return section;
}

}  // namespace shakedown
