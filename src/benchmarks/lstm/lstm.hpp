// A stacked LSTM that predicts the next value of a series, with PyTorch's equations and full
// backpropagation through time. Work is counted in windows, and in the products' arithmetic.
#pragma once

#include "harness/benchmark.hpp"

namespace shakedown::lstm {

Benchmark benchmark();

}  // namespace shakedown::lstm
