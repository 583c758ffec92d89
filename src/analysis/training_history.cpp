#include "analysis/training_history.hpp"

namespace shakedown {
namespace {

// At the end of each stored group of steps.
std::vector<double> elapsed_seconds(const Samples& steps, std::size_t ranks, std::size_t length,
                                    std::size_t repeat) {
  std::vector<double> elapsed(length);
  for (std::size_t rank = 0; rank < ranks; ++rank) {
    double own = 0;
    for (std::size_t i = 0; i < length; ++i) {
      const double seconds = steps.values.at((repeat * ranks + rank) * length + i);
      own += std::isnan(seconds) ? 0 : seconds;
      elapsed[i] = std::max(elapsed[i], own);
    }
  }
  return elapsed;
}

}  // namespace

const Metric* watched_quality(const Entry& entry) {
  for (const Metric& metric : entry.result->metrics) {
    if (metric.is_headline && metric.unit == "1" && entry.samples(metric.name) != nullptr)
      return &metric;
  }
  return nullptr;
}

std::vector<Evaluation> history_of(const Entry& entry, const std::string& curve,
                                   std::size_t repeat) {
  const Samples* values = entry.samples(curve);
  const Samples* steps = entry.samples("step_seconds");
  if (values == nullptr || steps == nullptr || values->axes.size() != 2) return {};
  const std::vector<std::int64_t>& ends = entry.result->axes.at("step");
  const std::vector<double> elapsed =
      elapsed_seconds(*steps, entry.result->axes.at("rank").size(), ends.size(), repeat);
  // A quality figure that is not taken every step has its steps beside it.
  const Metric* quality = watched_quality(entry);
  const bool is_quality = quality != nullptr && quality->name == curve;
  const Samples* evaluated = is_quality ? entry.samples("evaluated_step") : nullptr;
  const double last_step =
      entry.has("steps") ? entry.metric("steps")->repeats.at(repeat) : INFINITY;

  std::vector<Evaluation> history;
  for (std::size_t i = 0; i < ends.size(); ++i) {
    const std::size_t place = repeat * ends.size() + i;
    const double step = evaluated != nullptr ? evaluated->values.at(place)
                                             : std::min(static_cast<double>(ends[i]), last_step);
    if (!std::isfinite(values->values.at(place)) || !std::isfinite(step)) continue;
    const auto group = static_cast<std::size_t>(
        std::lower_bound(ends.begin(), ends.end() - 1, std::llround(step)) - ends.begin());
    // Steps that were stored together are taken to be equally long.
    const double before = group == 0 ? 0 : static_cast<double>(ends[group - 1]);
    const double length = std::min(static_cast<double>(ends[group]), last_step) - before;
    const double share = std::clamp((step - before) / std::max(1.0, length), 0.0, 1.0);
    const double seconds = std::lerp(group == 0 ? 0.0 : elapsed[group - 1], elapsed[group], share);
    history.push_back({step, seconds, values->values[place]});
  }
  return history;
}

}  // namespace shakedown
