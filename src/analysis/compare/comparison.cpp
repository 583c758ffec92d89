#include "analysis/compare/comparison.hpp"

#include <fmt/format.h>

#include <array>
#include <set>

#include "analysis/compare/matching.hpp"
#include "analysis/compare/significance.hpp"
#include "analysis/formats/formats.hpp"
#include "analysis/ranking.hpp"
#include "analysis/wording.hpp"
#include "base/error.hpp"
#include "base/text.hpp"

namespace shakedown {
namespace {

// A model's quality has a far narrower range than its speed.
constexpr double quality_tolerance = 0.01;

enum class Verdict : std::uint8_t { worse, better, same, in_noise, one_repeat };

struct Change {
  std::string title;
  const Metric* base;
  const Metric* changed;
  double tolerance;
  std::optional<Noise> noise;
  std::string flags;

  // Every repeat gave the same, so any change is real, and chance gets no try at it.
  [[nodiscard]] bool is_exact() const { return noise && noise->margin == 0; }

  [[nodiscard]] Verdict verdict(double significant) const {
    if (base->repeats.size() < 2 || changed->repeats.size() < 2) return Verdict::one_repeat;
    const double worse = times_worse(*changed, *base);
    if (std::max(worse, 1 / worse) <= 1 + tolerance) {
      // Equal medians of repeats that are all over the place show nothing.
      return noise && noise->margin > 4 * tolerance ? Verdict::in_noise : Verdict::same;
    }
    if (!noise || !(is_exact() || noise->chance <= significant)) return Verdict::in_noise;
    return worse > 1 ? Verdict::worse : Verdict::better;
  }
};

const char* in_words(Verdict verdict) {
  constexpr std::array words{"REGRESSION", "better", "no change", "cannot tell: noise",
                             "cannot tell: one repeat"};
  return words.at(static_cast<std::size_t>(verdict));
}

// Its work, and how it ran if the run did that work in several ways.
std::map<const Entry*, std::string> titles_in(const Runs& runs) {
  std::map<const Entry*, std::string> titles;
  for (const Entry* entry : runs.entries)
    titles[entry] = fmt::format("{}, case {}", entry->result->benchmark, entry->result->index);
  for (const Work& work : works_of(runs.entries)) {
    for (std::size_t i = 0; i < work.entries.size(); ++i)
      titles[work.entries[i]] = work.title + work.names[i].substr(work.entries[i]->label.size());
  }
  return titles;
}

class Comparer {
 public:
  Comparer(const Runs& base, const Runs& changed, double tolerance)
      : base_(base.files[0]),
        changed_(changed.files[0]),
        tolerance_(tolerance),
        matches_(match_cases(base.entries, changed.entries)),
        titles_(titles_in(base)) {
    titles_.merge(titles_in(changed));
  }

  Comparison compare() && {
    for (const Match& match : matches_) take(match);
    if (changes_.empty() && losses_ + checks_ == 0) {
      throw input_error(
          "{} and {} have no passed case of the same work; run the same suite for both", base_.path,
          changed_.path);
    }
    Section section{
        "Comparison",
        "",
        {},
        {},
        {table_of_changes(), others_, differences(base_.results, changed_.results, matches_)}};
    const bool is_alike = section.tables.back().rows.size() == 1;
    std::erase_if(section.tables, [](const Table& table) { return table.rows.size() < 2; });
    for (Table& table : section.tables) table.drop_empty_columns();
    section.findings = findings();
    if (is_alike) section.findings.emplace_back("The stored hardware and software are the same.");
    return {
        heading("Base", base_) + heading("New", changed_) + document_as_text({"", "", {section}}),
        regressions() > 0};
  }

 private:
  static std::string heading(const char* side, const ResultsFile& file) {
    return printable(fmt::format(
               "{:5} {}: {}, {}, {}", side, file.path, text_of(file.results.run, "label"),
               text_of(file.results.run, "start_time"), status_in_words(file.results))) +
           '\n';
  }

  void note(const Entry* entry, const std::string& what, bool is_loss) {
    others_.rows.push_back({titles_.at(entry), is_loss ? "REGRESSION: " + what : what});
    losses_ += is_loss ? 1 : 0;
  }

  void take(const Match& match) {
    const auto [base, changed] = match;
    if (changed == nullptr) {
      // A guard must not pass on a run that died before it came to the case.
      const bool is_lost = base->passed() && is_unfinished(changed_.results);
      note(base, is_lost ? "the new run ended before it" : "only the base has this work", is_lost);
    } else if (!changed->passed() && (base == nullptr || base->passed())) {
      note(changed, fmt::format("{}: {}", changed->result->status, changed->result->message),
           base != nullptr);
    } else if (base == nullptr) {
      note(changed, "only the new run has this work", false);
    } else if (!base->passed()) {
      note(base, fmt::format("{} before, {} now", base->result->status, changed->result->status),
           false);
    } else {
      for (const std::string& lead : base->leads()) add_change(*base, *changed, lead, tolerance_);
      if (base->quality() != nullptr)
        add_change(*base, *changed, base->quality()->name, std::min(tolerance_, quality_tolerance));
      if (base->leads().empty()) ++checks_;
    }
  }

  void add_change(const Entry& base, const Entry& changed, const std::string& figure,
                  double tolerance) {
    if (!base.has(figure) || !changed.has(figure)) {
      note(&base,
           fmt::format("{} has no {}", base.has(figure) ? "the new run" : "the base",
                       plain_name(figure)),
           base.has(figure));
      return;
    }
    std::set<std::string> flags(base.result->flags.begin(), base.result->flags.end());
    flags.insert(changed.result->flags.begin(), changed.result->flags.end());
    Change change{titles_.at(&base),
                  base.metric(figure),
                  changed.metric(figure),
                  tolerance,
                  {},
                  join({flags.begin(), flags.end()}, ", ")};
    const auto can_be_tested = [](const Metric* metric) {
      return metric->repeats.size() > 1 && std::ranges::all_of(metric->repeats, [](double value) {
               return value > 0 && std::isfinite(value);
             });
    };
    if (can_be_tested(change.base) && can_be_tested(change.changed))
      change.noise = noise_between(change.base->repeats, change.changed->repeats);
    changes_.push_back(std::move(change));
  }

  Table table_of_changes() {
    std::vector<double> chances;
    for (const Change& change : changes_) {
      if (change.noise && !change.is_exact()) chances.push_back(change.noise->chance);
    }
    const double significant = largest_significant(chances);
    Table table{"Figures",
                "",
                {{"case", "figure", "base", "new", "change", "noise", "verdict", "flags"}},
                "llrrrrll"};
    for (const Change& change : changes_) {
      const Verdict verdict = change.verdict(significant);
      ++counts_[verdict];
      const auto value = [](const Metric* metric) {
        return rounded(metric->value(), metric->unit);
      };
      table.rows.push_back(
          {change.title, plain_name(change.base->name), value(change.base), value(change.changed),
           fmt::format("{:+.1f}%", 100 * (change.changed->value() / change.base->value() - 1)),
           change.noise ? "±" + percent(change.noise->margin) : "-", in_words(verdict),
           change.flags});
    }
    return table;
  }

  std::int64_t regressions() { return counts_[Verdict::worse] + losses_; }

  std::vector<std::string> findings() {
    std::vector<std::string> said;
    const auto figures = [&](Verdict verdict) { return counted(counts_[verdict], "figure"); };
    if (regressions() > 0) said.push_back(counted(regressions(), "regression") + '.');
    if (counts_[Verdict::better] > 0)
      said.push_back(fmt::format("Better: {}.", figures(Verdict::better)));
    if (counts_[Verdict::same] > 0)
      said.push_back(fmt::format("Within the tolerance: {}.", figures(Verdict::same)));
    if (counts_[Verdict::in_noise] > 0) {
      said.push_back(
          fmt::format("For {} it cannot tell, since the repeats vary too much; use more --repeats.",
                      figures(Verdict::in_noise)));
    }
    if (counts_[Verdict::one_repeat] > 0) {
      said.push_back(fmt::format(
          "For {} it cannot tell a change from noise with one repeat; give both runs --repeats 5.",
          figures(Verdict::one_repeat)));
    }
    if (checks_ > 0)
      said.push_back(
          fmt::format("Passed in both, with no figure to compare: {}.", counted(checks_, "case")));
    return said;
  }

  const ResultsFile& base_;
  const ResultsFile& changed_;
  double tolerance_;
  std::vector<Match> matches_;
  std::map<const Entry*, std::string> titles_;
  std::vector<Change> changes_;
  Table others_{"Cases that could not be compared", "", {{"case", "why"}}, "ll"};
  std::int64_t losses_ = 0;  // of what the base could do
  std::int64_t checks_ = 0;
  std::map<Verdict, std::int64_t> counts_;
};

}  // namespace

Comparison compare_runs(ResultsFile base, ResultsFile changed, double tolerance) {
  const Runs before({std::move(base)});
  const Runs after({std::move(changed)});
  return Comparer(before, after, tolerance).compare();
}

}  // namespace shakedown
