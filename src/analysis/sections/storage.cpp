#include <fmt/format.h>

#include "analysis/naming.hpp"
#include "analysis/sections/sections.hpp"
#include "analysis/wording.hpp"
#include "base/text.hpp"
#include "base/units.hpp"

namespace shakedown {
namespace {

// The work, whatever the number of accelerators. It names the class of clients.
std::string load_of(const Entry* entry) { return entry->work_apart_from("accelerators"); }

// What one system showed: a search, or runs at fixed counts.
struct Supply {
  Entries runs;
  Standing best;  // the search, or the largest count that held

  [[nodiscard]] const Entry& entry() const { return *best.entry; }
  [[nodiscard]] double accelerators() const { return std::floor(best.metric.value()); }
  [[nodiscard]] double per_client() const {
    return accelerators() / parse_real(entry().detail("clients")).value_or(NAN);
  }
  // It passed, but by a cache or with a planted fault.
  [[nodiscard]] bool is_unsound() const { return entry().passed() && !entry().objection().empty(); }
  [[nodiscard]] bool is_ranked() const { return best.objection.empty(); }
  [[nodiscard]] bool may_feed_more() const {
    return !entry().is_search() || entry().is_flagged(flags::lower_bound);
  }
  [[nodiscard]] std::string count_in_words() const {
    if (!entry().passed()) return fmt::format("under {}", std::max(1.0, accelerators()));
    return fmt::format("{}{}", may_feed_more() ? "at least " : "", accelerators());
  }
};

std::vector<Supply> supplies_of(const Entries& same_load) {
  const auto families = grouped(same_load, [](const Entry* entry) {
    return std::pair(entry->is_search() ? entry : nullptr, family_of(*entry, {"accelerators"}));
  });
  std::vector<Supply> supplies;
  Entries bests;
  for (const Entries& family : families) {
    bests.push_back(std::ranges::max(family, {}, [](const Entry* entry) {
      return (entry->passed() ? 1 : -1) * entry->figure("accelerators");
    }));
  }
  const std::vector<std::string> names = names_of(bests);
  for (std::size_t i = 0; i < families.size(); ++i) {
    std::string objection = bests[i]->objection();
    if (objection.empty() && !bests[i]->is_search()) objection = "a fixed count, not a search";
    supplies.push_back(
        {families[i], {bests[i], names[i], *bests[i]->metric("accelerators"), objection}});
  }
  std::ranges::stable_sort(supplies, std::greater(), [](const Supply& supply) {
    return std::pair(supply.is_ranked(), supply.is_ranked() ? supply.accelerators() : 0);
  });
  return supplies;
}

Table table_of(const std::string& title, const std::vector<Supply>& supplies) {
  Table table{title,
              load_of(&supplies[0].entry()),
              {{"system", "clients", "accelerators", "per client", "read", "per client",
                "utilisation", "limit", "remarks"}},
              "lrrrrrrll"};
  for (const Supply& supply : supplies) {
    const Entry& entry = supply.entry();
    table.rows.push_back({supply.best.name, entry.detail("clients"), supply.count_in_words(),
                          entry.passed() ? fmt::format("{:.4g}", supply.per_client()) : "-",
                          rounded(entry.figure("bytes_per_second"), "B/s"),
                          rounded(entry.figure("bytes_per_second_per_client"), "B/s"),
                          percent(entry.figure("utilisation")), entry.detail("limit"),
                          remarks_on(supply.best)});
  }
  return table;
}

std::string finding_of(const std::string& title, const std::vector<Supply>& supplies) {
  const auto feeds = [](const Supply& supply) {
    const Entry& entry = supply.entry();
    const bool is_shared = entry.passed() && entry.detail("clients") != "1";
    return fmt::format("{} feeds {}{}", supply.best.name, supply.count_in_words(),
                       is_shared ? fmt::format(" ({:.3g} for each of {} clients)",
                                               supply.per_client(), entry.detail("clients"))
                                 : "");
  };
  std::vector<std::string> sound;
  std::vector<std::string> cached;
  constexpr std::size_t most_told = 3;
  Entries told;
  for (const Supply& supply : supplies) {
    if (supply.is_unsound()) {
      cached.push_back(fmt::format("{} reached {}", supply.best.name, supply.accelerators()));
    } else {
      sound.push_back(feeds(supply));
      if (told.size() < most_told) told.push_back(&supply.entry());
    }
  }
  std::string text = title + ", in accelerators kept busy:";
  const std::size_t untold = sound.size() - told.size();
  sound.resize(told.size());
  if (!sound.empty()) text += fmt::format(" {}.{}", join(sound, "; "), caveat_for(told));
  if (untold > 0) text += fmt::format(" The table has {} more.", untold);
  if (!cached.empty())
    text += fmt::format(" {}, which a cache or a planted fault makes unfit to rank.",
                        listed(cached, 3));
  return text;
}

Line line_of(const Supply& supply) {
  std::map<double, double> reached;
  for (const Entry* run : supply.runs) {
    // A count that was tried twice was confirmed the second time.
    for (const std::string& trial : split(run->detail("trials"), ' ')) {
      const std::vector<std::string> parts = split(trial, ':');
      if (parts.size() == 2 && parse_real(parts[0]))
        reached[*parse_real(parts[0])] = parse_real(parts[1]).value_or(NAN);
    }
    if (!run->is_search()) reached[run->figure("accelerators")] = run->figure("utilisation");
  }
  return {supply.best.name + (supply.is_unsound() ? " (not ranked)" : ""),
          supply.entry().system,
          {reached.begin(), reached.end()},
          Line::Style::marked,
          ""};
}

Chart chart_of(const std::string& title, std::vector<Supply> supplies) {
  std::string note = "The storage is enough while its line is above the target.";
  keep_first(supplies, most_lines, note);
  Plot plot{{"accelerators", "", Axis::Scale::doubling}, {"utilisation", "%"}, {}};
  std::ranges::transform(supplies, std::back_inserter(plot.lines), line_of);
  const double target = supplies[0].entry().number("utilisation");
  Line guide{"target", 0, {}, Line::Style::guide, ""};
  for (const Line& line : plot.lines) {
    for (const auto& point : line.points) guide.points.emplace_back(point.first, target);
  }
  std::ranges::sort(guide.points);
  plot.lines.push_back(guide);
  return {title + ": utilisation against accelerators", note, plot};
}

}  // namespace

Section storage_section(const Study& study) {
  Section section{
      "Storage",
      "How many simulated accelerators the storage keeps busy. One client shows what a "
      "node can draw, and several what the storage can give, so they are separate classes.",
      {},
      {},
      {}};
  const Entries paced = those(study.runs.entries, [](const Entry& entry) {
    return entry.has("accelerators") && entry.has("utilisation") &&
           !entry.detail("client_class").empty() && entry.result->status != "interrupted";
  });
  std::map<std::string, int> seen;
  for (const Entries& same_load : grouped(paced, load_of)) {
    const Entry& first = *same_load[0];
    std::string title = fmt::format(
        "{}{}, {}", first.setting("workload"),
        first.setting("accelerator").empty() ? "" : " on " + first.setting("accelerator"),
        first.detail("client_class"));
    if (const int before = seen[title]++; before > 0)
      title += fmt::format(" (load {})", before + 1);
    const std::vector<Supply> supplies = supplies_of(same_load);
    section.findings.push_back(finding_of(title, supplies));
    section.charts.push_back(chart_of(title, supplies));
    section.tables.push_back(table_of(title, supplies));
  }
  return section;
}

}  // namespace shakedown
