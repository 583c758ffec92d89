#include "harness/samples.hpp"

#include <cmath>
#include <numeric>

#include "kernels/portable.hpp"

namespace shakedown {
namespace {

std::int64_t steps_per_sample(std::int64_t steps, std::int64_t rank_repeats) {
  constexpr std::int64_t most_values = 1 << 17;
  return std::max<std::int64_t>(
      1, divide_up(steps, std::max<std::int64_t>(1, most_values / rank_repeats)));
}

std::vector<std::int64_t> numbers_below(std::int64_t count) {
  std::vector<std::int64_t> numbers(static_cast<std::size_t>(count));
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

// One value for each group of steps that ends at one of `ends`, and NaN for those never reached.
std::vector<double> thinned(const std::vector<double>& values,
                            const std::vector<std::int64_t>& ends, bool add) {
  std::vector<double> kept;
  auto begin = values.begin();
  for (const std::int64_t last : ends) {
    const auto end = values.begin() + std::min(last, std::ssize(values));
    if (begin == end) {
      kept.push_back(NAN);
    } else {
      kept.push_back(add ? std::accumulate(begin, end, 0.0) : end[-1]);
    }
    begin = end;
  }
  return kept;
}

}  // namespace

void gather_samples(Communicator& world, std::span<const Outcome> repeats, CaseResult& result) {
  if (repeats.empty()) return;
  result.axes["repeat"] = numbers_below(std::ssize(repeats));
  std::int64_t steps = 0;
  for (const Outcome& outcome : repeats) {
    for (const Series& series : outcome.timings) steps = std::max(steps, std::ssize(series.values));
  }
  steps = world.all_reduce(steps, Combine::max);
  if (steps == 0) return;

  const std::int64_t stride = steps_per_sample(steps, world.size() * std::ssize(repeats));
  std::vector<std::int64_t>& ends = result.axes["step"];
  for (std::int64_t done = 0; done < steps; done += stride) {
    ends.push_back(std::min(done + stride, steps));
  }
  result.axes["rank"] = numbers_below(world.size());

  const auto collect = [&](std::vector<Series> Outcome::* list, bool by_rank) {
    for (std::size_t i = 0; i < (repeats[0].*list).size(); ++i) {
      const Series& first = (repeats[0].*list)[i];
      Samples samples{first.name, first.unit, {"repeat", "step"}, {}};
      if (by_rank) samples.axes = {"repeat", "rank", "step"};
      for (const Outcome& outcome : repeats) {
        std::vector<double> values = thinned((outcome.*list).at(i).values, ends, by_rank);
        if (by_rank) values = world.concatenate_on_root(values);
        samples.values.insert(samples.values.end(), values.begin(), values.end());
      }
      result.samples.push_back(std::move(samples));
    }
  };
  collect(&Outcome::timings, true);
  collect(&Outcome::curves, false);
}

double stored_case_bytes(std::int64_t steps, std::int64_t rank_repeats) {
  const std::int64_t samples = divide_up(steps, steps_per_sample(steps, rank_repeats));
  return 40e3 + 4.0 * sizeof(double) * static_cast<double>(samples * rank_repeats);
}

}  // namespace shakedown
