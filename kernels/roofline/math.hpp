// The memory loops, and the data that they run on.
#pragma once

#include <cstddef>

#include "kernels/portable.hpp"

namespace shakedown::roofline {

enum class Loop : std::uint8_t { copy, scale, add, triad, dot };

constexpr double loop_factor = 3;

// The terms of `dot` are summed; the others are stored.
SHAKEDOWN_PORTABLE double term_of(Loop loop, double x, double y) {
  if (loop == Loop::copy) return x;
  if (loop == Loop::scale) return loop_factor * x;
  if (loop == Loop::add) return x + y;
  return loop == Loop::triad ? x + loop_factor * y : x * y;
}

// Small whole numbers, so that every result is exact in any order. None of the results is 0.
SHAKEDOWN_PORTABLE double x_at(std::size_t index) {
  return 1 + static_cast<std::int32_t>(static_cast<std::uint32_t>(index) * 0x9E3779B1U >> 23);
}
SHAKEDOWN_PORTABLE double y_at(std::size_t index) {
  return 1 + static_cast<std::int32_t>(static_cast<std::uint32_t>(index) * 0x85EBCA6BU >> 23);
}

SHAKEDOWN_PORTABLE double expected_term(Loop loop, std::size_t index) {
  return term_of(loop, x_at(index), y_at(index));
}

}  // namespace shakedown::roofline
