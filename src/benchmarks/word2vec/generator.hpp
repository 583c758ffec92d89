// A corpus with Zipf's law and planted topics. Every line has a topic, and half its words are from
// it.
#pragma once

#include <string>

#include "harness/parameters.hpp"

namespace shakedown::word2vec {

class GeneratedText {
 public:
  static constexpr std::uint32_t topics = 16;
  static std::uint32_t topic_of(std::string_view word);

  GeneratedText(const Settings& settings, int ranks);

  [[nodiscard]] std::int64_t blocks() const;
  // Whole lines.
  [[nodiscard]] std::string block(std::int64_t index) const;

 private:
  std::int64_t words_;
  std::int64_t block_words_;
  std::uint32_t vocabulary_;
  std::uint64_t key_;
};

}  // namespace shakedown::word2vec
