#include "analysis/prediction.hpp"

#include <fmt/format.h>

#include <functional>
#include <set>

#include "analysis/wording.hpp"

namespace shakedown {
namespace {

using Curve = std::function<double(double)>;  // of the number of ranks
using Points = std::vector<ScalingPoint>;
using Measured = std::map<double, double>;  // seconds, by ranks

constexpr double most_trusted_error = 0.25;
// Only where all-reduces were measured: exchanges that are extrapolated this far can be a third
// off.
constexpr double farthest_factor = 8;

double misfit(const Curve& curve, const Measured& measured) {
  double sum = 0;
  for (const auto& [ranks, seconds] : measured) sum += std::pow(curve(ranks) / seconds - 1, 2);
  return std::sqrt(sum / static_cast<double>(measured.size()));
}

// a first + b second, with a and b not negative, by least squares of the relative errors.
// Where the points cannot tell the two apart, it is `first` alone.
Curve fit(const Curve& first, const Curve& second, const Measured& measured) {
  // The sums of the normal equations, named by the curves whose products they hold.
  double ff = 0;
  double fs = 0;
  double ss = 0;
  double f = 0;
  double s = 0;
  for (const auto& [ranks, seconds] : measured) {
    const double x = first(ranks) / seconds;
    const double y = second(ranks) / seconds;
    ff += x * x;
    fs += x * y;
    ss += y * y;
    f += x;
    s += y;
  }
  const auto mix = [=](double a, double b) -> Curve {
    return [=](double ranks) { return a * first(ranks) + b * second(ranks); };
  };
  const double determinant = ff * ss - fs * fs;
  if (!(determinant > 1e-9 * ff * ss)) return mix(f / ff, 0);
  const double a = (f * ss - s * fs) / determinant;
  const double b = (s * ff - f * fs) / determinant;
  if (a < 0) return mix(0, s / ss);
  return b < 0 ? mix(f / ff, 0) : mix(a, b);
}

double own_seconds(const Entry& entry) {
  return entry.figure("train_seconds") - entry.figure("communication_seconds");
}

// Compute and input. Ranks that fill a node slow each other, which says nothing of further nodes,
// so points with nodes as full as the widest's are used alone if there are two.
Curve own_work(const Points& points, bool is_weak) {
  const auto fullness = [](const ScalingPoint& point) {
    return point.count / point.entry->number("nodes");
  };
  Measured all;
  Measured as_full;
  for (const ScalingPoint& point : points) {
    all[point.count] = own_seconds(*point.entry);
    if (fullness(point) == fullness(points.back())) as_full[point.count] = all[point.count];
  }
  const Curve shared_out = [](double ranks) { return 1 / ranks; };
  const Curve growing = [](double ranks) { return std::log2(ranks); };
  return fit([](double) { return 1.0; }, is_weak ? growing : shared_out,
             as_full.size() > 1 ? as_full : all);
}

// The system's all-reduces by size, on nodes as full as the series': those of the path that
// trainers take, if it was measured.
std::map<double, Measured> all_reduces_for(const Entry& widest, const Entries& entries) {
  const double per_node = widest.number("ranks") / widest.number("nodes");
  const Entries found = those(entries, [&](const Entry& entry) {
    return entry.system == widest.system && entry.is_exchange() && entry.objection().empty() &&
           entry.setting("op") == "all_reduce" && entry.is_on_gpu() == widest.is_on_gpu() &&
           !entry.is_flagged(flags::oversubscribed) &&
           (entry.number("nodes") == 1 ||
            entry.number("ranks") / entry.number("nodes") >= per_node);
  });
  std::map<double, Measured> by_size;
  for (const char* via : {"shared", "nccl", "mpi"}) {
    for (const Entry* entry : found) {
      if (entry->setting("via") == via)
        by_size[entry->number("bytes")][entry->number("ranks")] = entry->figure("seconds");
    }
    if (!by_size.empty()) break;
  }
  return by_size;
}

class Model {
 public:
  Model(const Points& points, bool is_weak, const Entries& entries)
      : widest_(*points.back().entry), own_(own_work(points, is_weak)) {
    Measured across_nodes;
    for (const ScalingPoint& point : points) {
      const double seconds = point.entry->figure("communication_seconds");
      if (point.count < 2 || !(seconds > 0)) continue;
      exchanged_[point.count] = seconds;
      if (point.entry->number("nodes") > 1) across_nodes[point.count] = seconds;
    }
    // The latency and the bandwidth terms of an all-reduce.
    exchange_ = fit([](double ranks) { return std::log2(ranks); },
                    [](double ranks) { return (ranks - 1) / ranks; },
                    across_nodes.empty() ? exchanged_ : across_nodes);
    if (exchanged_.contains(width())) keep_fitting(all_reduces_for(widest_, entries));
    for (const Entry* entry : entries) {
      if (entry->system == widest_.system && entry->is_exchange() && entry->number("nodes") > 1)
        networked_.insert(entry->number("ranks"));
    }
  }

  // Each part goes on from the widest point as it was measured.
  [[nodiscard]] Prediction at(double ranks) const {
    const double known = last_measured(ranks);
    double exchange = 0;
    if (exchanged_.contains(width())) {
      double growth = known == width() ? 1 : 0;
      for (const Measured& size : sizes_) {
        if (size.contains(known)) growth = std::max(growth, size.at(known) / size.at(width()));
      }
      exchange = exchanged_.at(width()) * growth * exchange_(ranks) / exchange_(known);
    }
    using enum Prediction::Basis;
    const bool has_network =
        widest_.number("nodes") > 1 || (known > width() && networked_.contains(known));
    return {ranks, own_seconds(widest_) * own_(ranks) / own_(width()) + exchange, NAN,
            known == ranks ? measured_collectives : (has_network ? measured_network : one_node)};
  }

  [[nodiscard]] std::set<double> counts_worth_predicting() const {
    std::set<double> counts{2 * width(), 4 * width()};
    for (const Measured& size : sizes_) {
      for (const auto& [ranks, seconds] : size) {
        if (ranks > width() && ranks <= farthest_factor * width()) counts.insert(ranks);
      }
    }
    return counts;
  }

 private:
  [[nodiscard]] double width() const { return widest_.number("ranks"); }

  // The most ranks, up to these, at which an exchange was measured.
  [[nodiscard]] double last_measured(double ranks) const {
    double most = width();
    for (const Measured& size : sizes_)
      most = std::max(most, std::prev(size.upper_bound(ranks))->first);
    return most;
  }

  // The sizes whose times rise with the ranks as the training's exchanges did. If several do, the
  // prediction takes the one that rises most from there on.
  void keep_fitting(const std::map<double, Measured>& by_size) {
    const double each_step = exchanged_.at(width()) / widest_.figure("steps");
    std::multimap<double, Measured> by_misfit;
    for (const auto& [bytes, of_size] : by_size) {
      const Measured& size = of_size;
      if (!size.contains(width()) || size.at(width()) > each_step) continue;
      Measured both = exchanged_;
      std::erase_if(both, [&](const auto& point) { return !size.contains(point.first); });
      const Curve measured = [&](double ranks) { return size.at(ranks); };
      by_misfit.emplace(misfit(fit(measured, measured, both), both), size);
    }
    for (const auto& [error, size] : by_misfit) {
      if (error <= by_misfit.begin()->first + 0.05) sizes_.push_back(size);
    }
  }

  const Entry& widest_;
  Curve own_;
  Curve exchange_;
  Measured exchanged_;
  std::vector<Measured> sizes_;
  std::set<double> networked_;  // ranks of the collectives that crossed nodes
};

}  // namespace

Forecast forecast(const ScalingSeries& series, const Entries& entries) {
  Forecast made;
  if (series.noun == "thread" || series.shares_cores) return made;
  Points points = series.points;
  std::erase_if(points, [](const ScalingPoint& point) {
    return point.entry->is_flagged(flags::oversubscribed) || !(own_seconds(*point.entry) > 0);
  });
  if (points.size() < 2) {
    made.refusal = "it needs two points that are not oversubscribed";
    return made;
  }
  const ScalingPoint& widest = points.back();
  made.start = widest;
  const double measured = widest.entry->figure("train_seconds");
  if (points.size() > 2) {
    const Model without({points.begin(), points.end() - 1}, series.is_weak, entries);
    const double seconds = without.at(widest.count).seconds;
    made.test = {widest.count, seconds / measured - 1};
    widest.entry->derive("prediction_error", "1", {made.test->error});
    if (!(std::abs(made.test->error) <= most_trusted_error)) {
      made.refusal =
          fmt::format("the model missed the held-out {} by {}", series.counted_as(widest.count),
                      percent(std::abs(made.test->error)));
      return made;
    }
  }
  const Model model(points, series.is_weak, entries);
  for (const double count : model.counts_worth_predicting()) {
    Prediction& prediction = made.predictions.emplace_back(model.at(count));
    prediction.speed_up = widest.speed_up * measured / prediction.seconds *
                          (series.is_weak ? count / widest.count : 1);
    const bool is_best_case = prediction.basis == Prediction::Basis::one_node;
    widest.entry->derive(fmt::format("predicted_{}train_seconds_on_{}_ranks",
                                     is_best_case ? "best_case_" : "", count),
                         "s", {prediction.seconds});
  }
  return made;
}

}  // namespace shakedown
