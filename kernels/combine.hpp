// The arithmetic of a reduction.
#pragma once

#include <span>

#include "kernels/collective.hpp"

namespace shakedown {

// Combines two or more arrays, element by element and in their order. `out` may be one of them.
// Integer sums wrap round, and 16-bit floats are added in 32 bits and rounded once.
void combine(DataType type, Combine how, std::span<const void* const> inputs, std::size_t count,
             void* out);

}  // namespace shakedown
