// A fixed sample of pairs, whose loss is taken after every step.
#pragma once

#include "benchmarks/word2vec/token_file.hpp"
#include "kernels/word2vec/ops.hpp"

namespace shakedown::word2vec {

// Adds up to `most` pairs of neighbours that subsampling would keep, each followed by its
// negatives.
void add_probes(std::vector<RowPair>& probes, const Tokens& tokens, const Shape& shape,
                const Tables& tables, std::uint64_t key, std::size_t most);

struct ProbeLoss {
  double sum = 0;
  double pairs = 0;
};
ProbeLoss loss_of(std::span<const float> scores, std::span<const RowPair> probes,
                  const Shape& shape);

}  // namespace shakedown::word2vec
