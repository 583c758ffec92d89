#include "benchmarks/gbdt/cuts.hpp"

#include <algorithm>
#include <cmath>

#include "base/activity.hpp"
#include "kernels/parallel.hpp"
#include "kernels/random.hpp"
#include "kernels/sort.hpp"

namespace shakedown::gbdt {
namespace {

// One row at random from each of some equal stretches, so sorted or periodic data is no trouble.
std::vector<std::size_t> own_sampled_rows(const RowSource& source) {
  const auto stretches = static_cast<int>(sampled_rows(source.all_rows(), source.features()));
  const Share own = source.share();
  std::vector<std::size_t> rows;
  for (int i = 0; i < stretches; ++i) {
    const Share stretch = share_of(source.all_rows(), i, stretches);
    const std::uint64_t bits = random_bits(0, static_cast<std::uint64_t>(i));
    const std::int64_t row = stretch.begin + static_cast<std::int64_t>(bits >> 1) % stretch.size();
    if (row >= own.begin && row < own.end)
      rows.push_back(static_cast<std::size_t>(row - own.begin));
  }
  return rows;
}

// As [feature][row].
std::vector<float> read_sample(const RowSource& source, const std::vector<std::size_t>& rows,
                               int threads) {
  const std::size_t features = source.features();
  std::vector<float> sample(features * rows.size());
  constexpr std::size_t tile_rows = 32;
  parallel_ranges(threads, rows.size(), tile_rows, [&](std::size_t begin, std::size_t end, int) {
    std::vector<float> tile((end - begin) * features);
    float label = 0;
    for (std::size_t i = begin; i < end; ++i) {
      source.read(rows[i], {&label, 1}, &tile[(i - begin) * features]);
    }
    for (std::size_t feature = 0; feature < features; ++feature) {
      for (std::size_t i = begin; i < end; ++i) {
        sample[feature * rows.size() + i] = tile[(i - begin) * features + feature];
      }
    }
    activity().beat();
  });
  return sample;
}

}  // namespace

std::int64_t sampled_rows(std::int64_t all_rows, std::size_t features) {
  constexpr std::int64_t most_cells = 1 << 25;
  const auto affordable = most_cells / static_cast<std::int64_t>(features);
  return std::min(all_rows, std::clamp<std::int64_t>(affordable, 1 << 14, 1 << 17));
}

std::vector<float> choose_cuts(std::vector<float>& values, int bins) {
  std::erase_if(values, [](float value) { return std::isnan(value); });
  for (float& value : values) value += 0.0F;  // -0 becomes 0, which sorts cannot tell apart
  sort_ascending(values);
  const auto most = static_cast<std::size_t>(bins);
  std::vector<float> cuts;
  if (values.empty()) return cuts;
  for (auto next = values.begin(); cuts.size() < most;) {
    next = std::upper_bound(next, values.end(), *next);
    if (next == values.end()) return cuts;
    cuts.push_back(*next);
  }
  cuts.clear();
  for (std::size_t i = 1; i < most; ++i) {
    const auto above = std::ranges::upper_bound(values, cuts.empty() ? values[0] : cuts.back());
    if (above == values.end()) break;
    cuts.push_back(std::max(*above, values[i * values.size() / most]));
  }
  return cuts;
}

std::vector<FeatureBins> find_bins(Communicator& ranks, const RowSource& source, int bins,
                                   int threads) {
  const auto features = static_cast<std::int64_t>(source.features());
  std::vector<std::int64_t> missing = source.find_missing(threads);
  ranks.all_reduce({missing.data(), missing.size()}, Combine::max);

  // Each rank collects the whole sample of some features, and finds their cuts.
  const std::vector<std::size_t> rows = own_sampled_rows(source);
  std::vector<std::int64_t> counts(static_cast<std::size_t>(ranks.size()));
  for (int rank = 0; rank < ranks.size(); ++rank) {
    counts[static_cast<std::size_t>(rank)] =
        share_of(features, rank, ranks.size()).size() * std::ssize(rows);
  }
  const std::vector<float> sample = ranks.all_to_all(read_sample(source, rows, threads), counts);
  const Share own = share_of(features, ranks.rank(), ranks.size());
  std::vector<std::vector<float>> own_cuts(static_cast<std::size_t>(own.size()));
  parallel_tasks(threads, own_cuts.size(), [&](std::size_t index, int) {
    std::vector<float> values;
    auto from_rank = sample.begin();
    for (const std::int64_t count : counts) {
      const std::int64_t each = count / own.size();
      const auto column = from_rank + static_cast<std::int64_t>(index) * each;
      values.insert(values.end(), column, column + each);
      from_rank += count;
    }
    // Missing values need a code of their own, and a code is one byte.
    const bool has_missing = missing[static_cast<std::size_t>(own.begin) + index] != 0;
    own_cuts[index] = choose_cuts(values, std::min(bins, most_codes - (has_missing ? 1 : 0)));
    activity().beat();
  });

  // A NaN ends each feature's cuts.
  std::vector<float> joined;
  for (const std::vector<float>& cuts : own_cuts) {
    joined.insert(joined.end(), cuts.begin(), cuts.end());
    joined.push_back(NAN);
  }
  std::vector<FeatureBins> found;
  std::vector<float> cuts;
  for (const float cut : ranks.concatenate(joined)) {
    if (std::isnan(cut)) {
      found.push_back({cuts, missing[found.size()] != 0});
      cuts.clear();
    } else {
      cuts.push_back(cut);
    }
  }
  return found;
}

}  // namespace shakedown::gbdt
