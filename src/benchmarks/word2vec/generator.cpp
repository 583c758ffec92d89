#include "benchmarks/word2vec/generator.hpp"

#include <algorithm>
#include <charconv>

#include "base/units.hpp"
#include "harness/trainer.hpp"
#include "kernels/word2vec/math.hpp"

namespace shakedown::word2vec {
namespace {

constexpr std::int64_t line_words = 100;

}  // namespace

// The nth word is wN, and the topics take turns.
std::uint32_t GeneratedText::topic_of(std::string_view word) {
  return static_cast<std::uint32_t>(parse_count(word.substr(1)).value_or(0)) % topics;
}

GeneratedText::GeneratedText(const Settings& settings, int ranks)
    : words_(scaled_count(settings, settings.count("words"), ranks)),
      block_words_(line_words * std::clamp<std::int64_t>(words_ / line_words / 4096, 1, 1000)),
      vocabulary_(static_cast<std::uint32_t>(settings.count("vocabulary"))),
      key_(hash_combine(static_cast<std::uint64_t>(settings.count("seed")), 0x77)) {}

std::int64_t GeneratedText::blocks() const { return divide_up(words_, block_words_); }

std::string GeneratedText::block(std::int64_t index) const {
  // Mandelbrot's form of the law: the chance of the nth word is as 1 / (n + 3).
  constexpr float offset = 3;
  const auto top = static_cast<float>(vocabulary_) + offset;
  const float span = logarithm(top / offset);
  const std::int64_t first = index * block_words_;
  const std::int64_t last = std::min(first + block_words_, words_);
  std::string text(static_cast<std::size_t>(10 * (last - first)), '\0');
  char* at = text.data();
  for (std::int64_t place = first; place < last; ++place) {
    const std::uint64_t bits = random_bits(key_, static_cast<std::uint64_t>(place));
    const std::uint32_t topic =
        below(topics, random_bits(~key_, static_cast<std::uint64_t>(place / line_words)));
    auto word = static_cast<std::uint32_t>(
        larger(top * exp_of_minus_magnitude(span * uniform(bits)) - offset, 0.0F));
    if (bits % 2 == 0) word += topic - word % topics;
    *at++ = 'w';
    at = std::to_chars(at, at + 8, word < vocabulary_ ? word : word - topics).ptr;
    *at++ = (place + 1) % line_words == 0 || place + 1 == last ? '\n' : ' ';
  }
  text.resize(static_cast<std::size_t>(at - text.data()));
  return text;
}

}  // namespace shakedown::word2vec
