#include "benchmarks/recsys/generator.hpp"

#include <cmath>

#include "base/text.hpp"
#include "harness/data_files.hpp"
#include "kernels/elementary.hpp"
#include "kernels/random.hpp"

namespace shakedown::recsys {
namespace {

class Recipe {
 public:
  Recipe(const Settings& settings, std::uint64_t stream)
      : signal_key_(hash_combine(static_cast<std::uint64_t>(settings.count("seed")), 6)),
        stream_key_(hash_combine(~signal_key_, stream)) {
    const KeyMap map(KeyMap::Kind::deep, settings);
    for (std::size_t i = 0; i < slot_count; ++i) {
      rows_[i] = map.slots()[i].rows;
      octaves_[i] = static_cast<std::uint32_t>(std::bit_width(rows_[i]));
    }
    for (std::size_t i = 0; i < dense_count; ++i) slopes_[i] = 0.1F * effect_of(slot_count, i);
  }

  [[nodiscard]] std::vector<Example> examples(Share indices) const {
    std::vector<Example> made(static_cast<std::size_t>(indices.size()));
    auto index = static_cast<std::uint64_t>(indices.begin);
    for (Example& example : made) draw(random_bits(stream_key_, index++), example);
    return made;
  }

 private:
  // From -1 to 1.
  [[nodiscard]] float effect_of(std::uint64_t slot, std::uint64_t key) const {
    return 2 * uniform(random_bits(signal_key_, key << 8 | slot)) - 1;
  }

  // From 1 to 2^octaves - 1, each octave as likely as another, as in Zipf's law.
  static std::uint32_t skewed(std::uint64_t bits, std::uint32_t octaves) {
    const std::uint32_t least = 1U << ((bits >> 32) * octaves >> 32);
    return least + (static_cast<std::uint32_t>(bits) & (least - 1));
  }

  void draw(std::uint64_t key, Example& example) const {
    constexpr std::uint32_t count_octaves = 8;
    float logit = -1.3F;  // about a quarter click, as in the Kaggle set
    for (std::size_t i = 0; i < dense_count; ++i) {
      const std::uint32_t drawn = skewed(random_bits(key, slot_count + i), count_octaves);
      example.counts[i] = static_cast<float>(drawn - 1);
      logit += slopes_[i] * (static_cast<float>(std::bit_width(drawn)) - 4.5F);
    }
    for (std::size_t i = 0; i < slot_count; ++i) {
      const std::uint32_t drawn = skewed(random_bits(key, i), octaves_[i]) - 1;
      example.keys[i] = drawn < rows_[i] ? drawn : drawn - rows_[i];
      logit += 0.45F * effect_of(i, example.keys[i]);
    }
    example.true_logit = logit;
    example.label = uniform(random_bits(key, slot_count + dense_count)) < sigmoid(logit) ? 1 : 0;
  }

  std::uint64_t signal_key_;
  std::uint64_t stream_key_;
  std::array<std::uint32_t, slot_count> rows_{};
  std::array<std::uint32_t, slot_count> octaves_{};
  std::array<float, dense_count> slopes_{};
};

}  // namespace

ExampleReader generate_examples(const Settings& settings, std::uint64_t stream) {
  return [recipe = Recipe(settings, stream), taken = std::int64_t{0}](std::int64_t most, int part,
                                                                      int parts) mutable {
    const Share own = share_of(most, part, parts);
    const Share indices{taken + own.begin, taken + own.end};
    taken += most;
    return Stretch{most, [recipe, indices] { return recipe.examples(indices); }};
  };
}

std::string write_click_log(const Settings& settings, const Benchmark::Generation& request) {
  constexpr std::int64_t block = 4096;
  const std::int64_t rows = settings.count("batch") * settings.count("steps");
  const std::filesystem::path path =
      generated_path(request, "clicks.tsv", 280.0 * static_cast<double>(rows));
  const Recipe recipe(settings, 0);
  write_in_blocks(path, request, divide_up(rows, block), [&](std::int64_t index) {
    std::string text;
    for (const Example& example :
         recipe.examples({index * block, std::min(rows, (index + 1) * block)}))
      append_line(example, text);
    return text;
  });
  return "--train " + shell_word(path.string());
}

}  // namespace shakedown::recsys
