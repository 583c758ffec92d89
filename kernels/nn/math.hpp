// The dense layers' formulas. Each is an operation: at<Element>(row, column) computes one place of
// its result, with operands of type Element, and a back end supplies the loop.
#pragma once

#include <cmath>

#include "kernels/elementary.hpp"
#include "kernels/nn/matrix.hpp"
#include "kernels/random.hpp"

namespace shakedown::nn {

// A minimax ratio of polynomials, within 3e-7 of tanh. A NaN stays one.
SHAKEDOWN_PORTABLE float fast_tanh(float x) {
  x = larger(smaller(x, 8.5F), -8.5F);
  const float s = x * x;
  const float above = ((1.09685788e-5F * s + 2.90868809e-3F) * s + 0.128864743F) * s + 1;
  const float below =
      (((2.31226386e-7F * s + 2.32666259e-4F) * s + 2.36429247e-2F) * s + 0.462196815F) * s + 1;
  return x * above / below;
}

SHAKEDOWN_PORTABLE float fast_sigmoid(float x) { return 0.5F + 0.5F * fast_tanh(0.5F * x); }

// A row of the loop, and the row of a table that it stands for.
struct Rows {
  std::size_t row;
  std::size_t in_table;
};

// What at() takes for a row: the row, or what an operation looks up once for all its columns.
template <class Kind>
SHAKEDOWN_PORTABLE auto row_for(const Kind& operation, std::size_t row) {
  if constexpr (requires { operation.look_up(row); }) {
    return operation.look_up(row);
  } else {
    return row;
  }
}

// Into operands.
struct Fill {
  Matrix to;
  float value;
  template <class Element>
  SHAKEDOWN_PORTABLE void at(std::size_t row, std::size_t column) const {
    to.set<Element>(row, column, value);
  }
};

// From fp32 to operands.
struct Convert {
  Matrix from;
  Matrix to;
  template <class Element>
  SHAKEDOWN_PORTABLE void at(std::size_t row, std::size_t column) const {
    to.set<Element>(row, column, from.get(row, column));
  }
};

// A unit's fate depends on its place in the whole batch, so not on the number of ranks.
struct Dropout {
  float rate = 0;
  std::uint64_t key = 0;
  std::size_t first_row = 0;
  std::size_t first_column = 0;

  [[nodiscard]] SHAKEDOWN_PORTABLE float gain() const { return 1 / (1 - rate); }
  // In 32 bits, since vectors multiply those quickly.
  [[nodiscard]] SHAKEDOWN_PORTABLE bool keeps(std::size_t row, std::size_t column) const {
#ifdef __CUDA_ARCH__
    if (rate == 0) return true;  // on a CPU, a branch would stop the loop from being vectorised
#endif
    const auto unit = static_cast<std::uint32_t>(first_column) + static_cast<std::uint32_t>(column);
    auto bits = static_cast<std::uint32_t>(random_bits(key, first_row + row)) + unit * 0x9E3779B9U;
    bits = (bits ^ bits >> 16) * 0x85EBCA6BU;
    bits = (bits ^ bits >> 13) * 0xC2B2AE35U;
    return bits >> 8 >= static_cast<std::uint32_t>(rate * 0x1p24F);
  }
};

// ReLU and dropout, on a product of type Sum.
struct Rectify {
  Matrix sums;
  Matrix to;
  Dropout dropout;
  template <class Element, class Sum = float>
  SHAKEDOWN_PORTABLE void at(std::size_t row, std::size_t column) const {
    const float value = larger(sums.get<Sum>(row, column), 0.0F) * dropout.gain();
    to.set<Element>(row, column, dropout.keeps(row, column) ? value : 0);
  }
};

// Back through Rectify. A unit that is not positive was either inactive or dropped.
struct RectifyBack {
  Matrix sums;
  Matrix to;
  Matrix units;
  float gain;
  template <class Element, class Sum = float>
  SHAKEDOWN_PORTABLE void at(std::size_t row, std::size_t column) const {
    const float value = sums.get<Sum>(row, column) * gain;
    to.set<Element>(row, column, units.get<Element>(row, column) > 0 ? value : 0);
  }
};

// One column. The prediction is the first of `outputs`, plus some `extras`.
struct Loss {
  enum class Kind : std::uint8_t { squared, logistic };
  Kind kind;
  Matrix outputs;
  const float* labels;
  float scale;      // of the gradient
  Matrix gradient;  // operands
  Matrix scores;    // the prediction, and its loss
  std::size_t extra_count = 0;
  Matrix extras = {};
  Matrix extra_gradients = {};

  template <class Element>
  SHAKEDOWN_PORTABLE void at(std::size_t row, std::size_t /*column*/) const {
    float prediction = outputs.get(row, 0);
    for (std::size_t i = 0; i < extra_count; ++i) prediction += extras.get(row, i);
    const bool is_squared = kind == Kind::squared;
    const float error = (is_squared ? prediction : sigmoid(prediction)) - labels[row];
    const float slope = scale * (is_squared ? 2 * error : error);
    scores.set(row, 0, prediction);
    scores.set(row, 1, is_squared ? error * error : logistic_loss(prediction, labels[row]));
    gradient.set<Element>(row, 0, slope);
    for (std::size_t i = 0; i < extra_count; ++i) extra_gradients.set(row, i, slope);
  }
};

// What all updates of one step share.
struct Update {
  static constexpr float first_decay = 0.9F;
  static constexpr float second_decay = 0.999F;
  static constexpr float first_share = 0.1F;  // of a new gradient; 1 - decay would lose digits
  static constexpr float second_share = 0.001F;

  float rate;  // for Adam, with its corrections
  float epsilon;
  float unscale;            // of the gradient
  const float* overflowed;  // where it may be, and is not 0, the update is skipped
};

// Weights, Adam's two moments of them, and which of their rows the gradient's rows are for.
struct Trained {
  Matrix weights;
  Matrix first;
  Matrix second;
  Matrix gradient;
  const std::uint32_t* rows = nullptr;  // null for all, in order
};

struct Updating {
  Trained of;
  Update update;
  [[nodiscard]] SHAKEDOWN_PORTABLE Rows look_up(std::size_t row) const {
    return {row, of.rows == nullptr ? row : of.rows[row]};
  }
};

struct Descend : Updating {
  template <class Element>
  SHAKEDOWN_PORTABLE void at(Rows rows, std::size_t column) const {
    const auto [row, own] = rows;
    const float change = update.rate * update.unscale * of.gradient.get(row, column);
    of.weights.set(own, column, of.weights.get(own, column) - change);
  }
};

struct Adam : Updating {
  template <class Element>
  SHAKEDOWN_PORTABLE void at(Rows rows, std::size_t column) const {
    const auto [row, own] = rows;
    const float slope = update.unscale * of.gradient.get(row, column);
    const float first =
        Update::first_decay * of.first.get(own, column) + Update::first_share * slope;
    const float second =
        Update::second_decay * of.second.get(own, column) + Update::second_share * slope * slope;
    const float change = update.rate * first / (sqrtf(second) + update.epsilon);
    of.first.set(own, column, first);
    of.second.set(own, column, second);
    of.weights.set(own, column, of.weights.get(own, column) - change);
  }
};

// An update that also writes the new weights as operands.
template <class Rule>
struct AndConvert : Rule {
  Matrix operands;
  template <class Element>
  SHAKEDOWN_PORTABLE void at(Rows rows, std::size_t column) const {
    Rule::template at<Element>(rows, column);
    operands.set<Element>(rows.row, column, this->of.weights.get(rows.in_table, column));
  }
};

// Puts a gradient into the moments ahead of their decay. Adam over all rows with no gradient then
// completes the step, and needs no gradient as large as the table.
struct AdvanceMoments : Updating {
  template <class Element>
  SHAKEDOWN_PORTABLE void at(Rows rows, std::size_t column) const {
    const auto [row, own] = rows;
    const float slope = update.unscale * of.gradient.get(row, column);
    of.first.set(own, column,
                 of.first.get(own, column) + Update::first_share / Update::first_decay * slope);
    of.second.set(
        own, column,
        of.second.get(own, column) + Update::second_share / Update::second_decay * slope * slope);
  }
};

struct FindOverflow {
  Matrix gradient;
  float* overflowed;
  template <class Element>
  SHAKEDOWN_PORTABLE void at(std::size_t row, std::size_t column) const {
    if (!(magnitude(gradient.get(row, column)) < 3e38F)) *overflowed = 1;
  }
};

}  // namespace shakedown::nn
