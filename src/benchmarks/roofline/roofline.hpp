// The machine's ceilings: memory bandwidth, matrix products, and copies to and from a GPU.
#pragma once

#include "harness/benchmark.hpp"

namespace shakedown::roofline {

Benchmark benchmark();

// The same on all ranks, so that all do the same work.
struct Sizes {
  std::size_t array_bytes;
  std::size_t matrix;
};

// Both are collective, and write to the outcome.
Sizes agree_on_sizes(Context& context, Outcome& outcome);
void flag_small_arrays(Context& context, Sizes sizes, Outcome& outcome);

}  // namespace shakedown::roofline
