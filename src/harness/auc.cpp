#include "harness/auc.hpp"

#include <algorithm>

#include "kernels/portable.hpp"
#include "kernels/sort.hpp"

namespace shakedown {
namespace {

// Orders like the score, with the label in the lowest bit.
std::int64_t key_of(float score, float label) {
  const auto bits = reinterpret_bits<std::int32_t>(score);
  const std::int64_t size = bits & 0x7FFFFFFF;
  return 2 * (bits < 0 ? -size : size) + (label > 0.5F ? 1 : 0);
}

// A sample sort: each rank ends with one range of scores, so none has to hold them all.
std::vector<std::int64_t> sort_over_ranks(Communicator& ranks, std::vector<std::int64_t> keys) {
  sort_ascending(keys);
  if (ranks.size() == 1) return keys;
  constexpr std::size_t samples_each = 32;
  std::vector<std::int64_t> samples;
  for (std::size_t i = 0; i < samples_each && !keys.empty(); ++i) {
    // The offset keeps the ranks from all offering the same quantiles.
    const double at = (static_cast<double>(i) + (ranks.rank() + 0.5) / ranks.size()) / samples_each;
    samples.push_back(keys[static_cast<std::size_t>(at * static_cast<double>(keys.size()))] & ~1);
  }
  samples = ranks.concatenate(samples);
  sort_ascending(samples);

  std::vector<std::int64_t> counts(static_cast<std::size_t>(ranks.size()));
  auto begin = keys.begin();
  for (std::size_t rank = 0; rank < counts.size() && !samples.empty(); ++rank) {
    const std::size_t next = samples.size() * (rank + 1) / counts.size();
    const auto end =
        next < samples.size() ? std::ranges::lower_bound(keys, samples[next]) : keys.end();
    counts[rank] = end - begin;
    begin = end;
  }
  keys = ranks.all_to_all(std::move(keys), counts);
  sort_ascending(keys);
  return keys;
}

}  // namespace

std::optional<double> exact_auc(Communicator& ranks, std::span<const float> scores,
                                std::span<const float> labels) {
  std::vector<std::int64_t> keys(scores.size());
  std::ranges::transform(scores, labels, keys.begin(), key_of);
  keys = sort_over_ranks(ranks, std::move(keys));

  const std::int64_t positives =
      std::ranges::count_if(keys, [](auto key) { return (key & 1) != 0; });
  const std::int64_t negatives = std::ssize(keys) - positives;
  auto lower_negatives = static_cast<double>(ranks.sum_before(negatives));
  double ordered_pairs = 0;
  for (std::size_t i = 0; i < keys.size();) {
    std::array<double, 2> tied{};
    for (const std::int64_t score = keys[i] >> 1; i < keys.size() && keys[i] >> 1 == score; ++i) {
      ++tied[static_cast<std::size_t>(keys[i] & 1)];
    }
    ordered_pairs += tied[1] * (lower_negatives + tied[0] / 2);
    lower_negatives += tied[0];
  }
  const double pairs = static_cast<double>(ranks.all_reduce(positives, Combine::sum)) *
                       static_cast<double>(ranks.all_reduce(negatives, Combine::sum));
  if (pairs == 0) return std::nullopt;
  return ranks.all_reduce(ordered_pairs, Combine::sum) / pairs;
}

}  // namespace shakedown
