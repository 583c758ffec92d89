// One time step of an LSTM's cells, as operations over its hidden units. The four gates lie side
// by side, in PyTorch's order: input, forget, candidate, output.
#pragma once

#include "kernels/nn/math.hpp"

namespace shakedown::nn {

struct Cell {
  std::size_t width;
  Matrix sums;
  Matrix state_before;
  Matrix state;
  Matrix gates;     // operands, as are the two places for the output
  Matrix to_next;   // time step
  Matrix to_above;  // layer

  template <class Element>
  SHAKEDOWN_PORTABLE void at(std::size_t row, std::size_t unit) const {
    const float input = fast_sigmoid(sums.get(row, unit));
    const float forget = fast_sigmoid(sums.get(row, width + unit));
    const float candidate = fast_tanh(sums.get(row, 2 * width + unit));
    const float output = fast_sigmoid(sums.get(row, 3 * width + unit));
    const float kept = forget * state_before.get(row, unit) + input * candidate;
    const float hidden = output * fast_tanh(kept);
    state.set(row, unit, kept);
    gates.set<Element>(row, unit, input);
    gates.set<Element>(row, width + unit, forget);
    gates.set<Element>(row, 2 * width + unit, candidate);
    gates.set<Element>(row, 3 * width + unit, output);
    to_next.set<Element>(row, unit, hidden);
    to_above.set<Element>(row, unit, hidden);
  }
};

// The gradient of the sums takes the place of the gates.
struct CellBack {
  std::size_t width;
  Matrix gates;
  Matrix state_before;
  Matrix state;
  Matrix from_next;  // these four are gradients
  Matrix from_above;
  Matrix carried_in;
  Matrix carried_out;

  template <class Element>
  SHAKEDOWN_PORTABLE void at(std::size_t row, std::size_t unit) const {
    const float input = gates.get<Element>(row, unit);
    const float forget = gates.get<Element>(row, width + unit);
    const float candidate = gates.get<Element>(row, 2 * width + unit);
    const float output = gates.get<Element>(row, 3 * width + unit);
    const float before = state_before.get(row, unit);
    const float squashed = fast_tanh(state.get(row, unit));
    const float of_hidden = from_next.get(row, unit) + from_above.get(row, unit);
    const float of_state =
        carried_in.get(row, unit) + of_hidden * output * (1 - squashed * squashed);
    carried_out.set(row, unit, of_state * forget);
    gates.set<Element>(row, unit, of_state * candidate * input * (1 - input));
    gates.set<Element>(row, width + unit, of_state * before * forget * (1 - forget));
    gates.set<Element>(row, 2 * width + unit, of_state * input * (1 - candidate * candidate));
    gates.set<Element>(row, 3 * width + unit, of_hidden * squashed * output * (1 - output));
  }
};

}  // namespace shakedown::nn
