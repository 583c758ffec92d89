#pragma once

#include "kernels/roofline/math.hpp"

namespace shakedown::roofline {

struct Arrays {
  double* x;
  double* y;
  double* out;
  std::size_t elements;
};

// Returns the sum, for dot. Stores that bypass the cache save reading what they overwrite.
double run_loop(Loop loop, Arrays arrays, bool bypass_cache);

}  // namespace shakedown::roofline
