#include <fmt/format.h>

#include "analysis/naming.hpp"
#include "analysis/sections/sections.hpp"
#include "analysis/wording.hpp"
#include "base/text.hpp"

namespace shakedown {
namespace {

std::string value_of(const Standing& standing) {
  return rounded(standing.metric.value(), standing.metric.unit);
}

std::string quality_of(const Entry& entry) {
  const Metric* quality = entry.quality();
  return quality == nullptr ? "-" : rounded(quality->value(), quality->unit);
}

Table table_of(const Ranking& ranking) {
  const Work& work = *ranking.work;
  const Metric* quality = work.first().quality();
  Table table{work.title,
              work_in_words(work.first()),
              {{"system", "run on", plain_name(ranking.figure), "spread", "against best",
                quality == nullptr ? "" : plain_name(quality->name), "remarks"}},
              "llrrrrl",
              work.entries.size() > 1};
  for (const Standing& one : ranking.all()) {
    table.rows.push_back({one.name, one.entry->layout(), value_of(one), spread_of(one.metric),
                          times(ranking.ratio_of(one)), quality_of(*one.entry), remarks_on(one)});
  }
  return table;
}

Bar bar_of(const Standing& standing, std::string name, const std::string& more) {
  const auto [least, most] = std::ranges::minmax(standing.metric.repeats);
  return {std::move(name),
          standing.entry->system,
          {standing.metric.value()},
          value_of(standing) + more,
          least,
          most,
          !standing.entry->result->flags.empty()};
}

Chart chart_of(const Ranking& ranking) {
  std::vector<Standing> shown = ranking.ranked;
  std::string note = fmt::format("{} is better; × is how many times slower than the first.",
                                 higher_is_better(shown[0].metric) ? "Longer" : "Shorter");
  keep_best(shown, most_bars, note);
  Bars drawing;
  for (const Standing& one : shown) {
    drawing.bars.push_back(
        bar_of(one, one.name, drawing.bars.empty() ? "" : " · " + times(ranking.ratio_of(one))));
  }
  return {ranking.work->title + ": " + plain_name(ranking.figure), note, drawing};
}

// Trainings that nothing else did, in the order in which they ran.
void add_lone_trainings(const std::vector<Ranking>& rankings, Section& section) {
  std::vector<const Ranking*> lone;
  for (const Ranking& ranking : rankings) {
    if (ranking.ranked.size() == 1 && ranking.work->first().is_training()) lone.push_back(&ranking);
  }
  for (const auto& of_system :
       grouped(lone, [](const Ranking* ranking) { return ranking->ranked[0].entry->system; })) {
    Bars drawing;
    for (const Ranking* ranking : of_system)
      drawing.bars.push_back(bar_of(ranking->ranked[0], ranking->work->title, ""));
    std::string note = "Each bar is different work, so this is not a ranking.";
    keep_first(drawing.bars, most_bars, note);
    section.charts.push_back(
        {of_system[0]->ranked[0].entry->label + ": training time", note, drawing});
  }
}

std::string on_quality(const Standing& first, const Standing& second) {
  const Metric* own = first.entry->quality();
  const Metric* other = own == nullptr ? nullptr : second.entry->metric(own->name);
  if (other == nullptr || !(times_worse(*own, *other) > 1.01)) return {};
  return fmt::format(" Its model is worse, though: {} {} against {}.", plain_name(own->name),
                     quality_of(*first.entry), rounded(other->value(), other->unit));
}

std::string on_other_cases(const std::vector<Ranking>& rankings) {
  const auto is_contest = [](const Ranking& ranking) { return ranking.systems() > 1; };
  const auto contests = std::ranges::count_if(rankings, is_contest);
  const Entry& winner = *rankings[0].ranked[0].entry;
  const auto wins = std::ranges::count_if(rankings, [&](const Ranking& ranking) {
    return is_contest(ranking) && ranking.ranked[0].entry->system == winner.system &&
           is_clearly_better(ranking.ranked[0].metric, ranking.runner_up()->metric);
  });
  if (contests < 2) return {};
  const std::string some = wins == 0 ? "none" : std::to_string(wins);
  return fmt::format(" Of {} such cases, {} is clearly first in {}.", contests, winner.label,
                     wins == contests ? "all" : some);
}

std::string finding_of(const std::vector<Ranking>& rankings) {
  const Ranking& ranking = rankings[0];
  const Standing& first = ranking.ranked[0];
  const Standing* second = ranking.runner_up();
  const std::string subject =
      fmt::format("{}, {}", ranking.work->title, plain_name(ranking.figure));
  if (second == nullptr) {
    const Metric* quality = first.entry->quality();
    return fmt::format(
        "{}: {} on {}{}.{}", subject, value_of(first), first.name,
        quality == nullptr
            ? ""
            : fmt::format(", to a {} of {}", plain_name(quality->name), quality_of(*first.entry)),
        caveat_for({first.entry}));
  }
  const std::string verdict =
      is_clearly_better(first.metric, second->metric)
          ? fmt::format("{} is the fastest, at {}: {} as fast as {}", first.name, value_of(first),
                        times(ranking.ratio_of(*second)), second->name)
          : fmt::format("{} at {} and {} at {} are too close to call", first.name, value_of(first),
                        second->name, value_of(*second));
  return fmt::format("{}: {}.{}{}{}", subject, verdict, on_quality(first, *second),
                     on_other_cases(rankings), caveat_for({first.entry, second->entry}));
}

// Systems that ran a benchmark, but none of the work that any other ran.
void add_unmatched(const std::vector<Work>& works, Section& section) {
  std::map<std::string, std::map<std::string, bool>> has_rival;
  for (const Work& work : works) {
    const bool is_shared = std::ranges::any_of(
        work.entries, [&](const Entry* entry) { return entry->system != work.first().system; });
    for (const Entry* entry : work.entries) {
      if (!entry->leads().empty()) has_rival[entry->result->benchmark][entry->label] |= is_shared;
    }
  }
  for (const auto& [benchmark, systems] : has_rival) {
    Table table{benchmark + ": work that no other system did", "", {{"system", "work"}}, "ll"};
    std::vector<std::string> alone;
    for (const auto& [label, has_one] : systems) {
      if (has_one || systems.size() == 1) continue;
      alone.push_back(label);
      for (const Work& work : works) {
        if (work.first().label == label && work.first().result->benchmark == benchmark)
          table.rows.push_back({label, work.title});
      }
    }
    if (alone.empty()) continue;
    section.findings.push_back(
        fmt::format("{}: no other system did the same work as {}, so {} not ranked.", benchmark,
                    listed(alone), alone.size() == 1 ? "it is" : "they are"));
    section.tables.push_back(std::move(table));
  }
}

// Of a sweep over sizes, the smallest shows the latency and the largest the bandwidth.
void keep_ends_of_sweeps(std::vector<Ranking>& rankings) {
  const auto sweep_of = [](const Ranking& ranking) {
    const Entry& entry = ranking.work->first();
    return std::tuple(entry.setting("op"), entry.setting("ranks"), ranking.figure);
  };
  const auto merit = [](const Ranking& ranking) {
    const double bytes = ranking.work->first().number("bytes");
    return std::pair(ranking.systems(), ranking.figure == "seconds" ? -bytes : bytes);
  };
  std::map<std::tuple<std::string, std::string, std::string>, std::pair<std::size_t, double>> ends;
  for (const Ranking& ranking : rankings) {
    auto& end = ends.emplace(sweep_of(ranking), merit(ranking)).first->second;
    end = std::max(end, merit(ranking));
  }
  std::erase_if(rankings, [&](const Ranking& ranking) {
    const Entry& entry = ranking.work->first();
    return entry.is_exchange() &&
           (entry.number("ranks") < 2 || merit(ranking) != ends.at(sweep_of(ranking)));
  });
}

}  // namespace

Section side_by_side_section(const Study& study) {
  Section section{"Speed",
                  "Only cases that did the same work are set against each other. A figure is the "
                  "median of its repeats, a thin line spans them, and a pale bar is flagged.",
                  {},
                  {},
                  {}};
  std::vector<Ranking> rankings;
  for (const Work& work : study.works) {
    if (work.first().is_search()) continue;
    for (const std::string& lead : work.leads()) rankings.emplace_back(work, lead);
  }
  keep_ends_of_sweeps(rankings);
  for (const Ranking& ranking : rankings) section.tables.push_back(table_of(ranking));
  add_lone_trainings(rankings, section);
  for (const std::vector<Ranking>& same : by_benchmark(std::move(rankings))) {
    const bool is_training = same[0].work->first().is_training();
    // Alone, the others are for their own sections to tell of.
    if (is_training || same[0].ranked.size() > 1) section.findings.push_back(finding_of(same));
    for (const Ranking& ranking : first_few(same).first(is_training ? first_few(same).size() : 1)) {
      if (ranking.ranked.size() > 1) section.charts.push_back(chart_of(ranking));
    }
  }
  add_unmatched(study.works, section);
  return section;
}

}  // namespace shakedown
