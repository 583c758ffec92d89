// The loops over one row that merging needs.
#pragma once

#include <span>

#include "kernels/word2vec/math.hpp"

namespace shakedown::word2vec::cpu {

// A line that is fetched only to be read has to be asked for again before it can be written. The
// compiler would not use this instruction for Highway's targets, though all their CPUs accept it.
[[gnu::always_inline]] inline void fetch_to_write(const float* line) {
#ifdef __x86_64__
  asm volatile("prefetchw %0" : : "m"(*line));
#else
  __builtin_prefetch(line, 1);
#endif
}

float product_of(const float* a, const float* b, std::size_t count);

struct Direction {
  std::span<const float> values;
  float squared_length;
};
// The sum of consecutive rows, which is written to `room`.
Direction find_direction(const float* rows, std::size_t count, std::size_t stride, float* room);

// Adds to `shared` its share of what `own` has changed since it was `seen`, and copies it to both.
void share_change(const MergedRow& row, Direction stiff, float* own, float* seen, float* shared);

// Adds the share of `summed` to `agreed`, and to `current` in place of `own`.
void apply_changes(const MergedRow& row, Direction stiff, const float* summed, const float* own,
                   float* agreed, float* current);

}  // namespace shakedown::word2vec::cpu
