#include "harness/samples.hpp"

#include <cmath>
#include <numeric>

#include "harness/telemetry.hpp"
#include "kernels/portable.hpp"

namespace shakedown {
namespace {

using SeriesList = std::vector<Series> Outcome::*;
// One value for a group of neighbouring ones.
using Merge = double (*)(std::span<const double>);

std::int64_t values_per_sample(std::int64_t length, std::int64_t rank_repeats) {
  constexpr std::int64_t most_values = 1 << 17;
  return std::max<std::int64_t>(
      1, divide_up(length, std::max<std::int64_t>(1, most_values / rank_repeats)));
}

std::vector<std::int64_t> numbers_below(std::int64_t count) {
  std::vector<std::int64_t> numbers(static_cast<std::size_t>(count));
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

// One value for each group that ends at one of `ends`, and NaN for those never reached.
std::vector<double> thinned(const std::vector<double>& values,
                            const std::vector<std::int64_t>& ends, Merge merge) {
  std::vector<double> kept;
  auto begin = values.begin();
  for (const std::int64_t last : ends) {
    const auto end = values.begin() + std::min(last, std::ssize(values));
    kept.push_back(begin == end ? NAN : merge({begin, end}));
    begin = end;
  }
  return kept;
}

class Gatherer {
 public:
  Gatherer(Communicator& world, std::span<const Outcome> repeats, CaseResult& result)
      : world_(world), repeats_(repeats), result_(result) {}

  // Where the groups end that the longest series of `list` is thinned to.
  std::vector<std::int64_t> ends_for(SeriesList list) {
    const std::int64_t length = longest_of(list);
    const std::int64_t stride = values_per_sample(length, world_.size() * std::ssize(repeats_));
    std::vector<std::int64_t> ends;
    for (std::int64_t done = 0; done < length; done += stride)
      ends.push_back(std::min(done + stride, length));
    return ends;
  }

  // The same for series that share an axis of `places` with longer ones. Its end stays unused.
  std::vector<std::int64_t> ends_within(SeriesList list, std::int64_t places) {
    const std::int64_t stride = divide_up(longest_of(list), places);
    std::vector<std::int64_t> ends = numbers_below(places);
    for (std::int64_t& end : ends) end = (end + 1) * stride;
    return ends;
  }

  void collect(SeriesList list, const std::vector<std::string>& axes,
               const std::vector<std::int64_t>& ends, Merge merge) {
    const bool by_rank = axes[1] == "rank";
    for (std::size_t i = 0; i < (repeats_[0].*list).size() && !ends.empty(); ++i) {
      const Series& first = (repeats_[0].*list)[i];
      Samples samples{first.name, first.unit, axes, {}};
      for (const Outcome& outcome : repeats_) {
        std::vector<double> values = thinned((outcome.*list).at(i).values, ends, merge);
        if (by_rank) values = world_.concatenate_on_root(values);
        samples.values.insert(samples.values.end(), values.begin(), values.end());
      }
      if (by_rank) result_.axes["rank"] = numbers_below(world_.size());
      result_.samples.push_back(std::move(samples));
    }
  }

 private:
  std::int64_t longest_of(SeriesList list) {
    std::int64_t length = 0;
    for (const Outcome& outcome : repeats_) {
      for (const Series& series : outcome.*list)
        length = std::max(length, std::ssize(series.values));
    }
    return world_.all_reduce(length, Combine::max);
  }

  Communicator& world_;
  std::span<const Outcome> repeats_;
  CaseResult& result_;
};

}  // namespace

void gather_samples(Communicator& world, std::span<const Outcome> repeats, CaseResult& result) {
  if (repeats.empty()) return;
  result.axes["repeat"] = numbers_below(std::ssize(repeats));
  Gatherer gatherer(world, repeats, result);
  const Merge last = [](std::span<const double> values) { return values.back(); };
  gatherer.collect(&Outcome::of_rank, {"repeat", "rank"}, {1}, last);

  if (const auto ends = gatherer.ends_for(&Outcome::timings); !ends.empty()) {
    result.axes["step"] = ends;
    gatherer.collect(&Outcome::timings, {"repeat", "rank", "step"}, ends, total);
    gatherer.collect(&Outcome::curves, {"repeat", "step"}, ends, last);
    gatherer.collect(&Outcome::evaluations, {"repeat", "step"},
                     gatherer.ends_within(&Outcome::evaluations, std::ssize(ends)), last);
  } else if (!repeats[0].curves.empty()) {
    // With no steps to follow they are a table, such as one of links, and every row counts.
    std::vector<std::int64_t> rows = numbers_below(std::ssize(repeats[0].curves[0].values));
    for (std::int64_t& row : rows) ++row;
    gatherer.collect(&Outcome::curves, {"repeat", "step"}, rows, last);
    result.axes["step"] = std::move(rows);
  }
  if (const auto ends = gatherer.ends_for(&Outcome::by_epoch); !ends.empty()) {
    result.axes["epoch"] = ends;
    gatherer.collect(&Outcome::by_epoch, {"repeat", "rank", "epoch"}, ends, mean);
  }
  if (auto ends = gatherer.ends_for(&Outcome::telemetry); !ends.empty()) {
    gatherer.collect(&Outcome::telemetry, {"repeat", "rank", "millisecond"}, ends, mean);
    for (std::int64_t& end : ends) end = (end - 1) * Telemetry::tick_milliseconds;
    result.axes["millisecond"] = ends;
  }
}

double stored_case_bytes(std::int64_t steps, std::int64_t rank_repeats) {
  const std::int64_t samples = divide_up(steps, values_per_sample(steps, rank_repeats));
  return 40e3 + 4.0 * sizeof(double) * static_cast<double>(samples * rank_repeats);
}

}  // namespace shakedown
