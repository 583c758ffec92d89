// Sums that do not depend on the order of their terms. Ranks first agree on a bound on the terms,
// and then add them as integers.
#pragma once

#include "kernels/elementary.hpp"

namespace shakedown {

// An integer that orders like |x|, with infinity and then NaN on top.
SHAKEDOWN_PORTABLE std::int32_t bound_of(float x) {
  return reinterpret_bits<std::int32_t>(x) & 0x7FFFFFFF;
}

SHAKEDOWN_PORTABLE bool bound_is_finite(std::int64_t bound) { return bound < 0x7F800000; }

SHAKEDOWN_PORTABLE float value_of_bound(std::int64_t bound) {
  return reinterpret_bits<float>(static_cast<std::int32_t>(bound));
}

// The power of two that lets `count` terms within `bound` be added in 63 bits.
SHAKEDOWN_PORTABLE double summation_scale(std::int64_t bound, std::int64_t count) {
  int exponent = 61 - binary_exponent(value_of_bound(bound));
  for (; count > 0; count >>= 1) --exponent;
  return reinterpret_bits<double>(static_cast<std::uint64_t>(exponent + 1023) << 52);
}

SHAKEDOWN_PORTABLE std::int64_t summation_term(float x, double scale) {
  return static_cast<std::int64_t>(static_cast<double>(x) * scale);
}

}  // namespace shakedown
