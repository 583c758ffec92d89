// The chances with which words are kept, and drawn as negatives.
#pragma once

#include <vector>

#include "benchmarks/word2vec/word_table.hpp"
#include "kernels/word2vec/math.hpp"

namespace shakedown::word2vec {

struct Sampling {
  Sampling(const WordTable& vocabulary, double sample);

  [[nodiscard]] Tables tables() const { return {keep_thresholds.data(), noise.data()}; }

  std::int64_t words = 0;  // in an epoch
  double kept_words = 0;
  std::vector<std::uint32_t> keep_thresholds;
  std::vector<Alias> noise;
  // By word. Each adds up to 1, and falls.
  std::vector<float> kept_shares;
  std::vector<float> noise_shares;
};

}  // namespace shakedown::word2vec
