#include "benchmarks/recsys/key_map.hpp"

#include <algorithm>
#include <cmath>

#include "kernels/random.hpp"

namespace shakedown::recsys {
namespace {

// HugeCTR's samples, and the whole Kaggle and Terabyte sets with keys modulo 10M and 40M.
std::vector<double> published_rows(const std::string& name) {
  if (name == "kaggle") {
    return {1459,  583,  6373320, 1977439, 305, 24,     12513,   633,   3,
            92719, 5681, 5666265, 3193,    27,  14986,  4209368, 10,    5652,
            2173,  4,    5058596, 18,      15,  282062, 105,     141594};
  }
  if (name == "terabyte") {
    return {39884406, 39043,    17289,    7420,     20263,  3,     7120, 1543, 63,
            38532951, 2953546,  403346,   10,       2208,   11938, 155,  4,    976,
            14,       39979771, 25641295, 39664984, 585935, 12972, 108,  36};
  }
  return {203931, 18598, 14092, 7012, 18977, 4,  6385,   1245,   49,     186213, 71328, 67288, 11,
          2168,   7338,  61,    4,    932,   15, 204515, 141526, 199433, 60919,  9137,  71,    34};
}

constexpr std::array<double, 2> published_wide_rows{278899, 355877};

void group_by_owner(BatchKeys& keys, std::uint32_t ranks) {
  keys.counts.assign(ranks, 0);
  for (const std::uint32_t row : keys.distinct) ++keys.counts[row % ranks];
  std::vector<std::uint32_t> next(ranks);
  for (std::size_t owner = 1; owner < ranks; ++owner)
    next[owner] = next[owner - 1] + static_cast<std::uint32_t>(keys.counts[owner - 1]);
  std::vector<std::uint32_t> grouped(keys.distinct.size());
  std::vector<std::uint32_t> moved_to(keys.distinct.size());
  for (std::size_t i = 0; i < grouped.size(); ++i) {
    moved_to[i] = next[keys.distinct[i] % ranks]++;
    grouped[moved_to[i]] = keys.distinct[i] / ranks;
  }
  for (std::uint32_t& place : keys.places) place = moved_to[place];
  keys.distinct = std::move(grouped);
}

}  // namespace

KeyMap::KeyMap(Kind kind, const Settings& settings) : kind_(kind) {
  if (kind == Kind::wide) {
    for (const double rows : published_wide_rows) add_slot({}, rows, settings);
  } else {
    for (const double rows : published_rows(settings.text("tables"))) add_slot({}, rows, settings);
  }
}

// Heaps' law: distinct keys grow as a power of the examples, and that power is the share of the
// keys so far that have come only once.
KeyMap::KeyMap(Kind kind, const Settings& settings, const LogStart& start) : kind_(kind) {
  const double times_longer = start.estimated_total / static_cast<double>(start.examples.size());
  for (std::size_t i = 0; i < (kind == Kind::wide ? published_wide_rows.size() : slot_count); ++i) {
    Slot slot;
    std::vector<std::uint32_t> times_seen(start.examples.size());
    for (const Example& example : start.examples) ++times_seen[slot.known.add(key_of(example, i))];
    const auto distinct = static_cast<double>(slot.known.keys().size());
    const double power = static_cast<double>(std::ranges::count(times_seen, 1)) / distinct;
    add_slot(std::move(slot), std::round(distinct * std::pow(times_longer, power)) + 1, settings);
  }
}

void KeyMap::add_slot(Slot slot, double wanted_rows, const Settings& settings) {
  slot.first_row = slots_.empty() ? 0 : static_cast<std::uint32_t>(rows());
  slot.rows = static_cast<std::uint32_t>(
      std::min(wanted_rows, static_cast<double>(settings.count("max_rows"))));
  slots_.push_back(std::move(slot));
}

// For keys whose logarithms are uniform.
double KeyMap::distinct_rows(std::size_t samples) const {
  double sum = 0;
  for (const Slot& slot : slots_) {
    const double sure = static_cast<double>(samples) / std::log(slot.rows + 1.0);
    sum += std::min({1.0 * slot.rows, static_cast<double>(samples),
                     sure * (1 + std::log(std::max(1.0, slot.rows / sure)))});
  }
  return sum;
}

std::uint64_t KeyMap::key_of(const Example& example, std::size_t slot) const {
  if (kind_ == Kind::deep) return example.keys[slot];
  return std::uint64_t{example.keys[2 * slot]} << 32 | example.keys[2 * slot + 1];
}

// A slot at a time, so that its keys stay in the cache.
BatchKeys KeyMap::keys_of(const std::vector<Example>& examples, int ranks) const {
  BatchKeys keys;
  keys.places.resize(examples.size() * slots_.size());
  for (std::size_t i = 0; i < slots_.size(); ++i) {
    const Slot& slot = slots_[i];
    const auto known = static_cast<std::uint32_t>(slot.known.keys().size());
    const bool is_row = known == 0 && kind_ == Kind::deep;
    Numbering<std::uint32_t> rows(2 * std::min<std::size_t>(slot.rows, examples.size()));
    for (std::size_t sample = 0; sample < examples.size(); ++sample) {
      const std::uint64_t key = key_of(examples[sample], i);
      auto row = is_row ? static_cast<std::uint32_t>(key) : slot.known.find(key);
      if (row >= slot.rows) {
        const std::uint32_t first = known < slot.rows ? known : 0;
        row = first +
              static_cast<std::uint32_t>((random_bits(key, 0) >> 32) * (slot.rows - first) >> 32);
      }
      keys.places[sample * slots_.size() + i] =
          static_cast<std::uint32_t>(keys.distinct.size()) + rows.add(slot.first_row + row);
    }
    keys.distinct.insert(keys.distinct.end(), rows.keys().begin(), rows.keys().end());
  }
  if (ranks > 1) group_by_owner(keys, static_cast<std::uint32_t>(ranks));
  return keys;
}

}  // namespace shakedown::recsys
