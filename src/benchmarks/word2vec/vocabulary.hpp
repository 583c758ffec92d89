// Counts a corpus's words exactly, on all ranks and threads, in bounded memory.
#pragma once

#include "benchmarks/word2vec/corpus.hpp"
#include "benchmarks/word2vec/word_table.hpp"

namespace shakedown::word2vec {

// The words that come `min_count` times, commonest first and then by their bytes; the same on all
// ranks. If a rank's table outgrows `most_bytes`, the corpus is read again for each part of them.
WordTable count_words(const std::function<BlockReader()>& open, Communicator& ranks, int threads,
                      std::int64_t min_count, std::size_t most_bytes = std::size_t{128} << 20);

}  // namespace shakedown::word2vec
