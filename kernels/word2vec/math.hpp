// The formulas of skip-gram with negative sampling, for the host and the device alike.
#pragma once

#include <cmath>
#include <cstddef>

#include "kernels/elementary.hpp"
#include "kernels/random.hpp"

namespace shakedown::word2vec {

// A token is a word's place in the vocabulary, or this.
constexpr std::uint32_t line_end = 0xFFFFFFFF;

// The model is one matrix: every word's input row, and then every word's output row.
struct Shape {
  std::size_t words = 0;
  std::size_t dimensions = 0;
  int window = 0;
  int negatives = 0;

  // Rows are whole cache lines, filled up with zeros.
  [[nodiscard]] SHAKEDOWN_PORTABLE std::size_t stride() const {
    return round_up<std::size_t>(dimensions, 16);
  }
  [[nodiscard]] SHAKEDOWN_PORTABLE std::size_t values() const { return 2 * words * stride(); }
};

// Input rows start about 0.23 long. That is eight times the original tool's at 100 dimensions,
// where training takes a while to get going, and gives better vectors.
SHAKEDOWN_PORTABLE float start_value(const Shape& shape, std::uint64_t key, std::size_t index) {
  if (index >= shape.values() / 2 || index % shape.stride() >= shape.dimensions) return 0;
  return (uniform(random_bits(key, index)) - 0.5F) * 0.8F /
         sqrtf(static_cast<float>(shape.dimensions));
}

// Drawing

// A slot of Walker's alias table: its own word below the threshold, and otherwise the other.
struct Alias {
  std::uint32_t threshold;
  std::uint32_t other;
};

struct Tables {
  const std::uint32_t* keep_thresholds;
  const Alias* noise;
};

// Consecutive tokens, and what they are trained with. Every draw depends on a token's place in
// them.
struct Stretch {
  const std::uint32_t* tokens;
  std::size_t size;
  std::uint64_t key;
  float first_rate;
  float last_rate;

  [[nodiscard]] SHAKEDOWN_PORTABLE float rate_at(std::size_t place) const {
    return first_rate +
           (last_rate - first_rate) * static_cast<float>(place) / static_cast<float>(size);
  }
  [[nodiscard]] SHAKEDOWN_PORTABLE std::uint64_t bits_at(std::size_t place) const {
    return random_bits(key, place);
  }
};

SHAKEDOWN_PORTABLE bool is_kept(const Tables& tables, std::uint32_t word, std::uint64_t bits) {
  return static_cast<std::uint32_t>(bits) <= tables.keep_thresholds[word];
}

SHAKEDOWN_PORTABLE std::uint32_t below(std::size_t count, std::uint64_t bits) {
  return static_cast<std::uint32_t>((bits >> 32) * count >> 32);
}

// Of the window round a word: from 1 to the widest.
SHAKEDOWN_PORTABLE int half_width(const Shape& shape, std::uint64_t bits) {
  return 1 + static_cast<int>(below(static_cast<std::size_t>(shape.window), bits));
}

SHAKEDOWN_PORTABLE std::uint32_t negative_of(const Shape& shape, const Tables& tables,
                                             std::uint64_t word_bits, unsigned which) {
  const std::uint64_t bits = random_bits(word_bits, which);
  const std::uint32_t slot = below(shape.words, bits);
  const Alias alias = tables.noise[slot];
  return static_cast<std::uint32_t>(bits) < alias.threshold ? slot : alias.other;
}

// A block of tokens is trained by one thread or warp, and no window crosses its ends. So that few
// lines are cut, it starts at a line's end if one is near.
constexpr std::size_t block_slack = 64;
constexpr std::size_t longest_block = 1000 - block_slack;

SHAKEDOWN_PORTABLE std::size_t block_start(const Stretch& stretch, std::size_t block_tokens,
                                           std::size_t block) {
  const std::size_t first = smaller(block * block_tokens, stretch.size);
  for (std::size_t place = first; block > 0 && place < smaller(first + block_slack, stretch.size);
       ++place) {
    if (stretch.tokens[place] == line_end) return place;
  }
  return first;
}

// Several blocks for each worker, so that they end together.
inline std::size_t block_tokens_for(std::size_t tokens, std::size_t workers) {
  return smaller(larger(tokens / (4 * workers), 2 * block_slack), +longest_block);
}

// The step along the other row. Beyond this score the sigmoid is taken as 0 or 1.
constexpr float greatest_score = 6;

SHAKEDOWN_PORTABLE float step_of(float score, float label, float rate) {
  const float predicted = score > greatest_score    ? 1.0F
                          : score < -greatest_score ? 0.0F
                                                    : sigmoid(score);
  return rate * (label - predicted);
}

// Merging replicas

// A row, with the shares of the replicas' summed changes that it takes.
struct MergedRow {
  std::uint32_t row;
  float along;   // the stiff direction
  float across;  // it
};

// The rows of one matrix have a large part in common, and a row of the other feels its error in
// that direction far more than in any other. This many of the most used rows give it.
constexpr std::size_t direction_rows = 256;

// An element of a row's merged change. `overlap` is the summed change times the direction, over the
// square of the direction's length.
SHAKEDOWN_PORTABLE float merged_change(const MergedRow& row, float summed, float direction,
                                       float overlap) {
  return row.across * summed + (row.along - row.across) * overlap * direction;
}

SHAKEDOWN_PORTABLE float overlap_of(float product, float squared_length) {
  return squared_length > 1e-30F ? product / squared_length : 0.0F;
}

}  // namespace shakedown::word2vec
