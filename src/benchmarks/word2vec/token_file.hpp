// A rank's share of the corpus as numbers, in a scratch file that vanishes with the process.
#pragma once

#include "benchmarks/word2vec/corpus.hpp"
#include "benchmarks/word2vec/word_table.hpp"
#include "data/raw_file.hpp"

namespace shakedown::word2vec {

using Tokens = std::vector<std::uint32_t>;

// Words that are not in the vocabulary are left out, and so are empty lines.
Tokens tokens_of(const WordBlock& block, const WordTable& vocabulary);

class TokenFile {
 public:
  // Unless `blocks_adjoin`, a line ends with each block.
  TokenFile(const std::filesystem::path& folder, const BlockReader& reader, bool blocks_adjoin,
            const WordTable& vocabulary, int threads);

  [[nodiscard]] std::int64_t size() const { return size_; }
  [[nodiscard]] Tokens read(Share range) const;

 private:
  RawFile file_;
  std::int64_t size_ = 0;
};

}  // namespace shakedown::word2vec
