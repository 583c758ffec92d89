// One thread's training of a block of tokens, with no locks: threads may overwrite each other's
// rows.
#pragma once

#include "kernels/word2vec/cpu/own_rows.hpp"
#include "kernels/word2vec/ops.hpp"

namespace shakedown::word2vec::cpu {

// A window's output rows, the word's own and then the negatives', are taken in groups of this many.
constexpr std::size_t group_size = 6;

struct alignas(64) Workspace {
  explicit Workspace(const Shape& shape);

  struct Window {
    std::uint32_t first;  // of the kept words
    std::uint32_t last;
  };
  std::vector<std::uint32_t> words;
  std::vector<std::uint64_t> bits;
  std::vector<std::uint32_t> lines;
  std::vector<Window> windows;
  std::vector<float*> inputs;
  std::vector<float*> outputs;  // whole groups, for each kept word
  HostArray<float> nothing;     // a row of zeros, in place of an output that is not to count
  Counts counts;
};

void train_block(const Setup& setup, RowFinder rows, const Stretch& stretch, std::size_t begin,
                 std::size_t end, Workspace& space);

}  // namespace shakedown::word2vec::cpu
