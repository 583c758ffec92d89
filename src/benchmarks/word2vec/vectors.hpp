// The trained vectors: saving them, and searching them by cosine.
#pragma once

#include <filesystem>
#include <span>

#include "benchmarks/word2vec/word_table.hpp"
#include "kernels/word2vec/math.hpp"

namespace shakedown::word2vec {

struct Vectors {
  const WordTable& vocabulary;
  const Shape& shape;
  std::span<const float> values;
  int threads;

  [[nodiscard]] std::span<const float> row(std::size_t word) const {
    return values.subspan(word * shape.stride(), shape.dimensions);
  }
  // 0 for a row of zeros.
  [[nodiscard]] float inverse_length(std::size_t word) const;
  [[nodiscard]] double cosine(std::size_t a, std::size_t b) const;

  // In the original tool's format: binary if the name ends in .bin, and otherwise text.
  void save(const std::filesystem::path& path) const;

  // A sum of words' unit vectors, each with its sign. Those words cannot be the answer.
  using Query = std::vector<std::pair<std::uint32_t, float>>;
  // For each, the nearest of the words that `same_as` covers. That maps a word to the first one
  // that is spelled like it, apart from case.
  [[nodiscard]] std::vector<std::uint32_t> nearest(std::span<const Query> queries,
                                                   std::span<const std::uint32_t> same_as) const;
};

}  // namespace shakedown::word2vec
