#include "benchmarks/gbdt/generator.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "benchmarks/gbdt/rules.hpp"
#include "harness/trainer.hpp"
#include "kernels/random.hpp"

namespace shakedown::gbdt {
namespace {

enum class Stream : std::uint8_t { choice, weights, train, test };

std::uint64_t key_of(const Settings& settings, Stream stream) {
  const auto seed = static_cast<std::uint64_t>(settings.count("seed"));
  return random_bits(random_bits(0, seed), static_cast<std::uint64_t>(stream));
}

}  // namespace

std::int64_t generated_rows(const Settings& settings, Part part, int ranks) {
  std::int64_t rows = settings.count("rows");
  if (part == Part::test) {
    rows =
        settings.has("test_rows") ? settings.count("test_rows") : divide_up<std::int64_t>(rows, 10);
  }
  return scaled_count(settings, rows, ranks);
}

GeneratedRows::GeneratedRows(const Settings& settings, Part part, int rank, int ranks)
    : all_rows_(generated_rows(settings, part, ranks)),
      share_(share_of(all_rows_, rank, ranks)),
      features_(static_cast<std::size_t>(settings.count("features"))),
      objective_(rules_of(settings).objective),
      missing_below_(static_cast<std::uint64_t>(settings.real("missing") * 0x1p32)),
      key_(key_of(settings, part == Part::train ? Stream::train : Stream::test)) {
  constexpr std::size_t most_effects = 25;
  std::vector<std::size_t> chosen(features_);
  std::iota(chosen.begin(), chosen.end(), 0);
  const std::size_t count = std::min(most_effects, features_);
  for (std::size_t i = 0; i < count; ++i) {
    const std::uint64_t bits = random_bits(key_of(settings, Stream::choice), i);
    std::swap(chosen[i], chosen[i + bits % (features_ - i)]);
  }
  chosen.resize(count);
  std::ranges::sort(chosen);
  for (std::size_t i = 0; i < count; ++i) {
    effects_.push_back(
        {chosen[i], 2 * uniform(random_bits(key_of(settings, Stream::weights), i)) - 1});
  }
}

void GeneratedRows::read(std::size_t first, std::span<float> labels, float* values) const {
  const std::size_t features = features_;
  const std::uint64_t missing_below = missing_below_;
  auto row = static_cast<std::uint64_t>(share_.begin) + first;
  for (float& label : labels) {
    const std::uint64_t key = random_bits(key_, row++);
    for (std::size_t feature = 0; feature < features; ++feature) {
      const std::uint64_t bits = random_bits(key, feature);
      const std::uint32_t blank = (bits & 0xFFFFFFFF) < missing_below ? 0x7FC00000 : 0;
      *values++ = reinterpret_bits<float>(reinterpret_bits<std::uint32_t>(uniform(bits)) | blank);
    }
    // A missing value still has its effect; the model just cannot see it.
    float margin = normal(random_bits(key, features)) - 1;
    for (const Effect& effect : effects_) {
      margin += effect.weight * uniform(random_bits(key, effect.feature));
    }
    const bool positive = uniform(random_bits(key, features + 1)) < sigmoid(margin);
    label = objective_ == Objective::squared ? margin : static_cast<float>(positive);
  }
}

std::vector<std::int64_t> GeneratedRows::find_missing(int /*threads*/) const {
  return std::vector<std::int64_t>(features_, missing_below_ > 0 ? 1 : 0);
}

}  // namespace shakedown::gbdt
