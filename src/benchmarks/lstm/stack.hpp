#pragma once

#include "harness/neural/network.hpp"

namespace shakedown::lstm {

struct Shape {
  std::size_t layers;
  std::size_t hidden;
  std::size_t inputs;
  std::size_t window;
};

// The layers, and a linear one on the last output. A batch's inputs are by time step, then sample.
std::unique_ptr<neural::Network> make_stack(neural::Arena& arena, Shape shape, std::size_t batch,
                                            bool has_moments);

}  // namespace shakedown::lstm
