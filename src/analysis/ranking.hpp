// Entries that did the same work, in the order of one figure.
#pragma once

#include "analysis/entry.hpp"

namespace shakedown {

// The only thing that is ever ranked.
struct Work {
  std::string title;
  Entries entries;
  std::vector<std::string> names;  // of the entries

  [[nodiscard]] const Entry& first() const { return *entries[0]; }
  // Those of any of its entries.
  [[nodiscard]] std::vector<std::string> leads() const;
};

// In the order of their first entries. An entry that failed before it had a work key is in none.
std::vector<Work> works_of(const Entries& entries);

struct Standing {
  const Entry* entry;
  std::string name;
  Metric metric;
  std::string objection;  // why it is not ranked
};

struct Ranking {
  const Work* work;
  std::string figure;
  std::vector<Standing> ranked;  // the best first
  std::vector<Standing> others;  // whose metric may have no repeats

  Ranking(const Work& of_work, std::string by_figure);

  // The ranked, and then the others.
  [[nodiscard]] std::vector<Standing> all() const;
  // The best of another system than the first's, or else the second. Null if the first is alone.
  [[nodiscard]] const Standing* runner_up() const;
  [[nodiscard]] std::size_t systems() const;
  // Against the first. NaN if it is not ranked, or has no rival.
  [[nodiscard]] double ratio_of(const Standing& standing) const {
    if (!standing.objection.empty() || ranked.size() < 2) return NAN;
    return times_worse(standing.metric, ranked[0].metric);
  }
};

// Whether the two differ by more than their repeats do, and than two runs commonly would.
bool is_clearly_better(const Metric& better, const Metric& worse);

// Those with the most systems and entries first, and among them the longest work.
void sort_by_weight(std::vector<Ranking>& rankings);

// One list for each benchmark and figure, of the rankings that have a first place.
std::vector<std::vector<Ranking>> by_benchmark(std::vector<Ranking> rankings);

// Derives `FIGURE_against_best`, where there is another to stand against.
void add_ratios(const std::vector<Work>& works);

}  // namespace shakedown
