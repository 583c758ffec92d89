#include "analysis/ranking.hpp"

#include <set>

#include "analysis/naming.hpp"
#include "base/text.hpp"

namespace shakedown {

std::vector<std::string> Work::leads() const {
  std::vector<std::string> all;
  for (const Entry* entry : entries) {
    for (const std::string& name : entry->leads()) add_once(all, name);
  }
  return all;
}

std::vector<Work> works_of(const Entries& entries) {
  const Entries keyed =
      those(entries, [](const Entry& entry) { return !entry.result->work_key.empty(); });
  std::vector<Work> works;
  Entries firsts;
  for (const Entries& same : grouped(keyed, [](const Entry* entry) {
         return std::pair(entry->result->benchmark, entry->work());
       })) {
    works.push_back({"", same, names_of(same)});
    firsts.push_back(same[0]);
  }
  const std::vector<std::string> titles = titles_of(firsts);
  for (std::size_t i = 0; i < works.size(); ++i) works[i].title = titles[i];
  return works;
}

Ranking::Ranking(const Work& of_work, std::string by_figure)
    : work(&of_work), figure(std::move(by_figure)) {
  for (std::size_t i = 0; i < work->entries.size(); ++i) {
    const Entry& entry = *work->entries[i];
    Standing standing{&entry, work->names[i], entry.has(figure) ? *entry.metric(figure) : Metric{},
                      entry.objection()};
    if (standing.objection.empty() && !std::isfinite(standing.metric.value()))
      standing.objection = "no such figure";
    (standing.objection.empty() ? ranked : others).push_back(std::move(standing));
  }
  std::ranges::stable_sort(ranked, {}, [](const Standing& standing) {
    return higher_is_better(standing.metric) ? -standing.metric.value() : standing.metric.value();
  });
}

std::vector<Standing> Ranking::all() const {
  std::vector<Standing> standings = ranked;
  standings.insert(standings.end(), others.begin(), others.end());
  return standings;
}

const Standing* Ranking::runner_up() const {
  if (ranked.size() < 2) return nullptr;
  const auto rival = std::ranges::find_if(ranked, [&](const Standing& standing) {
    return standing.entry->system != ranked[0].entry->system;
  });
  return rival == ranked.end() ? &ranked[1] : &*rival;
}

std::size_t Ranking::systems() const {
  std::set<std::size_t> seen;
  for (const Standing& standing : ranked) seen.insert(standing.entry->system);
  return seen.size();
}

bool is_clearly_better(const Metric& better, const Metric& worse) {
  const auto [better_least, better_most] = std::ranges::minmax(better.repeats);
  const auto [worse_least, worse_most] = std::ranges::minmax(worse.repeats);
  const bool overlap = better_least <= worse_most && worse_least <= better_most;
  const bool has_repeats = better.repeats.size() > 1 && worse.repeats.size() > 1;
  return !overlap && times_worse(worse, better) > (has_repeats ? 1.02 : 1.05);
}

void sort_by_weight(std::vector<Ranking>& rankings) {
  std::ranges::stable_sort(rankings, std::greater(), [](const Ranking& ranking) {
    const Entry& entry = ranking.ranked.empty() ? ranking.work->first() : *ranking.ranked[0].entry;
    const double seconds = entry.figure(entry.is_training() ? "train_seconds" : "seconds");
    return std::tuple(ranking.systems(), ranking.ranked.size(), std::isnan(seconds) ? 0 : seconds);
  });
}

std::vector<std::vector<Ranking>> by_benchmark(std::vector<Ranking> rankings) {
  std::erase_if(rankings, [](const Ranking& ranking) { return ranking.ranked.empty(); });
  auto groups = grouped(rankings, [](const Ranking& ranking) {
    return std::pair(ranking.work->first().result->benchmark, ranking.figure);
  });
  std::ranges::for_each(groups, sort_by_weight);
  return groups;
}

void add_ratios(const std::vector<Work>& works) {
  for (const Work& work : works) {
    for (const std::string& lead : work.leads()) {
      const Ranking ranking(work, lead);
      for (const Standing& standing : ranking.ranked)
        standing.entry->derive(lead + "_against_best", "1", {ranking.ratio_of(standing)});
    }
  }
}

}  // namespace shakedown
