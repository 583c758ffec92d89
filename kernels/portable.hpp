// For formulas that the host and the device share.
#pragma once

#include <cstdint>
#include <cstring>

#ifdef __CUDACC__
#define SHAKEDOWN_PORTABLE __host__ __device__ __forceinline__
#else
#define SHAKEDOWN_PORTABLE [[gnu::always_inline]] inline
#endif

namespace shakedown {

template <class To, class From>
SHAKEDOWN_PORTABLE To reinterpret_bits(From from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  memcpy(&to, &from, sizeof(To));
  return to;
}

template <class Number>
SHAKEDOWN_PORTABLE Number smaller(Number a, Number b) {
  return b < a ? b : a;
}

template <class Number>
SHAKEDOWN_PORTABLE Number larger(Number a, Number b) {
  return a < b ? b : a;
}

template <class Number>
SHAKEDOWN_PORTABLE Number magnitude(Number a) {
  return a < 0 ? -a : a;
}

template <class Integer>
SHAKEDOWN_PORTABLE Integer divide_up(Integer count, Integer step) {
  return (count + step - 1) / step;
}

template <class Integer>
SHAKEDOWN_PORTABLE Integer round_up(Integer count, Integer step) {
  return divide_up(count, step) * step;
}

}  // namespace shakedown
