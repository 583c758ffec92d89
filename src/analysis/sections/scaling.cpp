#include <fmt/format.h>

#include "analysis/naming.hpp"
#include "analysis/sections/sections.hpp"
#include "analysis/wording.hpp"
#include "base/text.hpp"

namespace shakedown {
namespace {

struct Scaled {
  const ScalingSeries* series;
  const Forecast* forecast;
  std::string work;
  std::string name;  // of the system, among those that scaled this work in this way

  [[nodiscard]] std::string way() const {
    return fmt::format("{}{}s{}", series->is_weak ? "weakly over " : "over ", series->noun,
                       series->shares_cores ? " that share the same cores" : "");
  }
  [[nodiscard]] std::string title() const { return fmt::format("{} on {}, {}", work, name, way()); }
};

std::vector<std::vector<Scaled>> by_work_and_way(const Study& study) {
  std::map<const Entry*, std::string> titles;
  for (const Work& work : study.works) {
    for (const Entry* entry : work.entries) titles[entry] = work.title;
  }
  std::vector<Scaled> all;
  all.reserve(study.series.size());
  for (std::size_t i = 0; i < study.series.size(); ++i)
    all.push_back({&study.series[i], &study.forecasts[i], titles[&study.series[i].first()], ""});
  auto groups = grouped(all, [](const Scaled& one) { return one.work + one.way(); });
  for (std::vector<Scaled>& group : groups) {
    Entries firsts;
    for (const Scaled& one : group) firsts.push_back(&one.series->first());
    const std::vector<std::string> names =
        names_of(firsts, group[0].series->noun == "thread" ? "threads" : "ranks");
    for (std::size_t i = 0; i < group.size(); ++i) group[i].name = names[i];
    std::ranges::stable_sort(group, std::greater(),
                             [](const Scaled& one) { return one.series->points.size(); });
  }
  std::ranges::stable_sort(groups, std::greater(), [](const std::vector<Scaled>& group) {
    return std::pair(group[0].series->points.size(),
                     group[0].series->first().figure("train_seconds"));
  });
  return groups;
}

const char* basis_in_words(Prediction::Basis basis) {
  if (basis == Prediction::Basis::measured_collectives) return "from all-reduces at this size";
  return basis == Prediction::Basis::measured_network ? "exchanges extrapolated"
                                                      : "best case: no network was measured";
}

std::string test_in_words(const Scaled& one) {
  const Forecast& forecast = *one.forecast;
  if (!forecast.refusal.empty()) return fmt::format("Nothing is predicted: {}.", forecast.refusal);
  if (forecast.predictions.empty()) return {};
  if (!forecast.test) return "The model is untested: that takes a third point.";
  return fmt::format("Fitted without {}, the model missed it by {}.",
                     one.series->counted_as(forecast.test->count),
                     percent(std::abs(forecast.test->error)));
}

Table table_of(const Scaled& one) {
  Table table{one.title(),
              test_in_words(one),
              {{one.series->noun + 's', "time", "speed-up", "efficiency", "compute",
                "communication", "input", "waiting", "remarks"}},
              "rrrrrrrrl"};
  for (const ScalingPoint& point : one.series->points) {
    const TimeSplit split = split_of(*point.entry);
    const auto share = [&](double part) {
      return percent(part / point.entry->figure("train_seconds"));
    };
    table.rows.push_back({fmt::format("{}", point.count),
                          rounded(point.entry->figure("train_seconds"), "s"), times(point.speed_up),
                          percent(point.efficiency), share(split.compute),
                          share(split.communication), share(split.input), share(split.waiting),
                          join(point.entry->result->flags, ", ")});
  }
  for (const Prediction& prediction : one.forecast->predictions) {
    table.rows.push_back(
        {fmt::format("{}", prediction.count), rounded(prediction.seconds, "s"),
         times(prediction.speed_up),
         percent(prediction.speed_up * one.series->points[0].count / prediction.count), "-", "-",
         "-", "-", fmt::format("prediction; {}", basis_in_words(prediction.basis))});
  }
  return table;
}

std::string largest_loss(const Entry& entry) {
  const TimeSplit split = split_of(entry);
  const auto [seconds, name] =
      std::max({std::pair(split.communication, "communication"), std::pair(split.input, "input"),
                std::pair(split.waiting, "waiting for the busiest rank")});
  const double share = seconds / entry.figure("train_seconds");
  if (entry.is_flagged(flags::oversubscribed)) return ", where there are more threads than CPUs";
  return share > 0.1 ? fmt::format(", where {} takes {} of a step", name, percent(share)) : "";
}

std::string sentences_on(const Scaled& one) {
  const ScalingSeries& series = *one.series;
  const auto at = [&](const ScalingPoint& point) { return series.counted_as(point.count); };
  const ScalingPoint& first = series.points[0];
  if (series.shares_cores) {
    const ScalingPoint& best =
        *std::ranges::max_element(series.points, {}, &ScalingPoint::speed_up);
    const ScalingPoint& worst =
        *std::ranges::min_element(series.points, {}, &ScalingPoint::speed_up);
    return fmt::format("{}: it is fastest on {}, {} as fast as on {}.", one.title(), at(best),
                       times(best.speed_up / worst.speed_up), at(worst));
  }
  const ScalingPoint& knee = series.last_that_pays();
  const auto gain = [&](const ScalingPoint& point) {
    return fmt::format("{} the speed of {}, {} efficient", times(point.speed_up), at(first),
                       percent(point.efficiency));
  };
  std::string text = one.title() + ": ";
  if (&knee == &series.points.back()) {
    text += fmt::format("more still pays at {} ({}).", at(knee), gain(knee));
  } else {
    const ScalingPoint& next = *(&knee + 1);
    text += fmt::format("more stops paying after {}{}. Going to {} gives {} that speed{}.",
                        at(knee), &knee == &first ? "" : fmt::format(" ({})", gain(knee)), at(next),
                        times(next.speed_up / knee.speed_up), largest_loss(*next.entry));
  }
  // One that was not put to the test stays in the table.
  if (one.forecast->test && !one.forecast->predictions.empty()) {
    const Prediction& next = one.forecast->predictions[0];
    text += fmt::format(" Prediction for {}: {}{}.", series.counted_as(next.count),
                        next.basis == Prediction::Basis::one_node ? "at best " : "",
                        times(next.speed_up));
  }
  return text;
}

// Of many systems, how far apart they are.
std::string summary_of(std::span<const Scaled> group) {
  std::vector<std::string> stalled;
  for (const Scaled& one : group) {
    const ScalingPoint& knee = one.series->last_that_pays();
    if (&knee != &one.series->points.back())
      stalled.push_back(fmt::format("{} after {}", one.name, one.series->counted_as(knee.count)));
  }
  const auto [worst, best] = std::ranges::minmax(
      group, {}, [](const Scaled& one) { return one.series->points.back().efficiency; });
  const auto at_widest = [](const Scaled& one) {
    const ScalingPoint& widest = one.series->points.back();
    return fmt::format("{} ({} at {})", percent(widest.efficiency), one.name,
                       one.series->counted_as(widest.count));
  };
  std::string range = fmt::format("{}, {}: efficiency ranges from {} down to {}.", best.work,
                                  best.way(), at_widest(best), at_widest(worst));
  if (best.series->shares_cores) return range;
  return range + (stalled.empty() ? fmt::format(" More still pays on all {}.", group.size())
                                  : fmt::format(" More stops paying on {}.", listed(stalled, 3)));
}

std::string finding_of(std::span<const Scaled> group) {
  Entries entries;
  for (const Scaled& one : group) {
    for (const ScalingPoint& point : one.series->points) entries.push_back(point.entry);
  }
  return (group.size() == 1 ? sentences_on(group[0]) : summary_of(group)) + caveat_for(entries);
}

Chart speed_up_chart(std::vector<Scaled> group) {
  using enum Axis::Scale;
  std::string note = "Each line is against its own first point.";
  keep_first(group, most_lines, note);
  Plot plot{{group[0].series->noun + 's', "", doubling}, {"speed-up", "", doubling}, {}};
  const double start = group[0].series->points[0].count;
  bool starts_alike = true;
  double widest = start;
  for (const Scaled& one : group) {
    Line line{one.name, one.series->first().system, {}, Line::Style::marked, ""};
    for (const ScalingPoint& point : one.series->points)
      line.points.emplace_back(point.count, point.speed_up);
    Line ahead{"", line.system, {}, Line::Style::predicted, ""};
    for (const Prediction& prediction : one.forecast->predictions)
      ahead.points.emplace_back(prediction.count, prediction.speed_up);
    starts_alike &= line.points[0].first == start;
    widest = std::max(
        {widest, line.points.back().first, ahead.points.empty() ? 0 : ahead.points.back().first});
    plot.lines.push_back(line);
    if (ahead.points.empty()) continue;
    ahead.points.emplace(ahead.points.begin(), one.forecast->start.count,
                         one.forecast->start.speed_up);
    plot.lines.push_back(ahead);
  }
  if (plot.lines.size() > group.size()) note += " Dashed lines and hollow marks are predictions.";
  if (starts_alike) {
    const double ideal = group[0].series->shares_cores ? 1 : widest / start;
    plot.lines.push_back({"ideal", 0, {{start, 1}, {widest, ideal}}, Line::Style::guide, ""});
  }
  return {fmt::format("{}: speed-up {}", group[0].work, group[0].way()), note, plot};
}

bool does_more_than_compute(const ScalingSeries& series) {
  return series.noun != "thread" ||
         std::ranges::any_of(series.points, [](const ScalingPoint& point) {
           return split_of(*point.entry).compute < 0.98 * point.entry->figure("train_seconds");
         });
}

Chart split_chart(const Scaled& one) {
  Bars drawing{{"compute", "communication", "input", "waiting"}, {}};
  for (const ScalingPoint& point : one.series->points) {
    const TimeSplit split = split_of(*point.entry);
    drawing.bars.push_back({one.series->counted_as(point.count),
                            point.entry->system,
                            {split.compute, split.communication, split.input, split.waiting},
                            rounded(point.entry->figure("train_seconds"), "s")});
  }
  return {fmt::format("{} on {}: where the time goes", one.work, one.name),
          "All steps, on the least busy rank, which waits for the busiest.", drawing};
}

}  // namespace

Section scaling_section(const Study& study) {
  Section section{
      "Scaling",
      "More pays for as long as each doubling makes a training at least 1.5 times as fast.",
      {},
      {},
      {}};
  const auto groups = by_work_and_way(study);
  for (const std::vector<Scaled>& group : first_few(groups)) {
    section.charts.push_back(speed_up_chart(group));
    if (does_more_than_compute(*group[0].series)) section.charts.push_back(split_chart(group[0]));
    if (group.size() > 2) {
      section.findings.push_back(finding_of(group));
    } else {
      for (const Scaled& one : group) section.findings.push_back(finding_of({&one, 1}));
    }
  }
  if (groups.size() > most_charts_of_a_kind)
    section.findings.emplace_back("The tables have the scaling of further cases.");
  for (const std::vector<Scaled>& group : groups)
    std::ranges::transform(group, std::back_inserter(section.tables), table_of);
  return section;
}

}  // namespace shakedown
