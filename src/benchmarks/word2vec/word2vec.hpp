// Skip-gram with negative sampling, by the rules of Mikolov's tool, with the negatives of a window
// shared by its contexts. Work is counted in words of the vocabulary, before subsampling.
#pragma once

#include "harness/benchmark.hpp"

namespace shakedown::word2vec {

Benchmark benchmark();

}  // namespace shakedown::word2vec
