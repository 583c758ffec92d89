// exp, log and the sigmoid from separately rounded + - * /, so that every target gives the same
// bits. The build turns off contraction into FMA for this reason.
#pragma once

#include "kernels/portable.hpp"

namespace shakedown {

// For exponents from -126 to 127.
SHAKEDOWN_PORTABLE float power_of_two(int exponent) {
  return reinterpret_bits<float>(static_cast<std::uint32_t>(exponent + 127) << 23);
}

// floor(log2(x)) for a positive normal x; -127 for zero and subnormals.
SHAKEDOWN_PORTABLE int binary_exponent(float x) {
  return static_cast<int>(reinterpret_bits<std::uint32_t>(x) >> 23 & 0xFFU) - 127;
}

// exp(-|x|). It levels off at |x| = 40, before any later product could become subnormal.
SHAKEDOWN_PORTABLE float exp_of_minus_magnitude(float x) {
  const float argument = smaller(magnitude(x), 40.0F);
  // NOLINTNEXTLINE(bugprone-incorrect-roundings): it is never negative, and lround is libm's
  const int halvings = static_cast<int>(argument * 1.44269504F + 0.5F);
  const auto whole = static_cast<float>(halvings);
  // ln 2 in two parts, of which the first multiplies exactly.
  const float r = (whole * 0.693145752F - argument) + whole * 1.42860677e-6F;
  float series = 1.0F / 5040;
  series = series * r + 1.0F / 720;
  series = series * r + 1.0F / 120;
  series = series * r + 1.0F / 24;
  series = series * r + 1.0F / 6;
  series = series * r + 0.5F;
  series = series * r + 1.0F;
  series = series * r + 1.0F;
  return series * power_of_two(-halvings);
}

// log(1 + x) for x in [0, 1], as 2 atanh(x / (2 + x)).
SHAKEDOWN_PORTABLE float log_of_one_plus(float x) {
  const float s = x / (2.0F + x);
  const float square = s * s;
  float series = 1.0F / 13;
  series = series * square + 1.0F / 11;
  series = series * square + 1.0F / 9;
  series = series * square + 1.0F / 7;
  series = series * square + 1.0F / 5;
  series = series * square + 1.0F / 3;
  series = series * square + 1.0F;
  return 2.0F * s * series;
}

// For a positive normal x.
SHAKEDOWN_PORTABLE float logarithm(float x) {
  const int exponent = binary_exponent(x);
  const float fraction = x * power_of_two(-exponent) - 1.0F;
  return static_cast<float>(exponent) * 0.693147181F + log_of_one_plus(fraction);
}

SHAKEDOWN_PORTABLE float sigmoid(float x) {
  const float tail = exp_of_minus_magnitude(x);
  return (x >= 0 ? 1.0F : tail) / (1.0F + tail);
}

// The cross-entropy of a 0/1 label given its log-odds. A NaN margin gives NaN.
SHAKEDOWN_PORTABLE float logistic_loss(float margin, float label) {
  const float against = label > 0.5F ? -margin : margin;
  return larger(against, 0.0F) + log_of_one_plus(exp_of_minus_magnitude(margin));
}

}  // namespace shakedown
