// The arithmetic of a reduction.
#pragma once

#include <span>

#include "kernels/collective.hpp"

namespace shakedown {

// Combines two or more arrays, element by element and in their order. `out` may be one of them.
// Integer sums wrap round, and 16-bit floats are added in 32 bits and rounded once.
void combine(DataType type, Combine how, std::span<const void* const> inputs, std::size_t count,
             void* out);

// These two work on memory that another core used last. They read each of its cache lines and
// overwrite it at once, so that it changes hands only once. `bypass_cache` writes `out` straight to
// memory, if it starts on a cache line.

// Combines `own` into `theirs`, and gives `out` the result too.
void combine_both_ways(DataType type, Combine how, const void* own, void* theirs, std::size_t bytes,
                       void* out, bool bypass_cache);

// Moves `bytes` of `box` to `out`, and puts those of `in` in their place.
void hand_over(const void* in, void* box, std::size_t bytes, void* out, bool bypass_cache);

}  // namespace shakedown
