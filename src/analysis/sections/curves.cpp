// The sections that draw a case's samples over time.
#include <fmt/format.h>

#include "analysis/sections/sections.hpp"
#include "analysis/training_history.hpp"
#include "analysis/wording.hpp"

namespace shakedown {
namespace {

// The repeat whose figure is nearest the median.
std::size_t typical_repeat(const Metric& metric) {
  const auto distance = [middle = metric.value()](double value) {
    return std::abs(value - middle);
  };
  return static_cast<std::size_t>(std::ranges::min_element(metric.repeats, {}, distance) -
                                  metric.repeats.begin());
}

// As many as a chart can show, evenly picked, with the last among them.
void thin_out(std::vector<std::pair<double, double>>& points) {
  constexpr std::size_t most = 300;
  if (points.size() <= most) return;
  const std::size_t last = points.size() - 1;
  for (std::size_t i = 0; i < most; ++i) points[i] = points[i * last / (most - 1)];
  points.resize(most);
}

void add_curve_chart(const Ranking& ranking, const std::string& curve, Section& section) {
  std::vector<Standing> standings = ranking.ranked;
  // The curve of one that missed the target shows by how much.
  std::ranges::copy_if(ranking.others, std::back_inserter(standings),
                       [](const Standing& one) { return one.entry->passed(); });
  std::string note = "Of the median repeat.";
  keep_best(standings, most_lines, note);
  Plot plot{{"training time", "s"}, {plain_name(curve), "", Axis::Scale::fitted}, {}};
  for (const Standing& one : standings) {
    Line line{one.name, one.entry->system, {}, Line::Style::plain, ""};
    const std::size_t repeat = typical_repeat(*one.entry->metric("train_seconds"));
    for (const Evaluation& point : history_of(*one.entry, curve, repeat))
      line.points.emplace_back(point.seconds, point.value);
    thin_out(line.points);
    if (line.points.size() < 10) line.style = Line::Style::marked;
    if (!line.points.empty()) plot.lines.push_back(std::move(line));
  }
  if (!plot.lines.empty())
    section.charts.push_back({ranking.work->title + ": " + plain_name(curve), note, plot});
}

Line utilisation_of(const Entry& entry, std::string name) {
  Line line{std::move(name), entry.system, {}, Line::Style::plain, ""};
  const Samples* samples = entry.samples("gpu_utilisation");
  if (samples == nullptr || samples->axes.size() != 3) return line;
  const std::size_t ranks = entry.result->axes.at(samples->axes[1]).size();
  const std::vector<std::int64_t>& ticks = entry.result->axes.at(samples->axes[2]);
  for (std::size_t tick = 0; tick < ticks.size(); ++tick) {
    std::vector<double> values;
    for (std::size_t rank = 0; rank < ranks; ++rank) {
      const double value = samples->values[rank * ticks.size() + tick];
      if (!std::isnan(value)) values.push_back(value);
    }
    if (!values.empty())
      line.points.emplace_back(static_cast<double>(ticks[tick]) / 1000, mean(values));
  }
  thin_out(line.points);
  return line;
}

std::vector<std::vector<Ranking>> trainings_of(const Study& study) {
  std::vector<Ranking> rankings;
  for (const Work& work : study.works) {
    if (work.first().is_training()) rankings.emplace_back(work, "train_seconds");
  }
  return by_benchmark(std::move(rankings));
}

}  // namespace

Section learning_section(const Study& study) {
  Section section{
      "Loss curves", "How good each model is, against the time spent training it.", {}, {}, {}};
  for (const std::vector<Ranking>& same : trainings_of(study)) {
    for (const Ranking& ranking : std::span(same).first(std::min<std::size_t>(same.size(), 2))) {
      const Metric* quality = watched_quality(*ranking.ranked[0].entry);
      if (quality != nullptr) add_curve_chart(ranking, quality->name, section);
      if (quality == nullptr || quality->name != "train_loss")
        add_curve_chart(ranking, "train_loss", section);
    }
  }
  return section;
}

Section device_section(const Study& study) {
  Section section{"GPU utilisation",
                  "The share of the time in which a kernel ran, as the driver saw it.",
                  {},
                  {},
                  {}};
  for (const std::vector<Ranking>& same : trainings_of(study)) {
    std::size_t drawn = 0;
    for (const Ranking& ranking : same) {
      std::vector<Standing> watched = ranking.ranked;
      std::erase_if(watched,
                    [](const Standing& one) { return !one.entry->has("gpu_utilisation"); });
      if (watched.empty() || ++drawn > 2) continue;
      std::string note = "The mean over the GPUs, in the first repeat.";
      keep_best(watched, most_lines, note);
      Plot plot{{"training time", "s"}, {"utilisation", "%"}, {}};
      for (const Standing& one : watched)
        plot.lines.push_back(utilisation_of(*one.entry, one.name));
      section.charts.push_back({ranking.work->title + ": GPU utilisation over time", note, plot});
    }
  }
  return section;
}

}  // namespace shakedown
