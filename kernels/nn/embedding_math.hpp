// Operations on embeddings, and on the layers that mix them.
#pragma once

#include "kernels/nn/math.hpp"

namespace shakedown::nn {

// Uniform within `bound`. Row r here is row first + r * apart of the whole table.
struct Randomise {
  Matrix to;
  std::uint64_t key;
  std::size_t first;
  std::size_t apart;
  float bound;
  template <class Element>
  SHAKEDOWN_PORTABLE void at(std::size_t row, std::size_t column) const {
    const std::uint64_t bits = random_bits(random_bits(key, first + row * apart), column);
    to.set(row, column, bound * (2 * uniform(bits) - 1));
  }
};

struct Gather {
  Matrix from;
  const std::uint32_t* rows;
  Matrix to;
  [[nodiscard]] SHAKEDOWN_PORTABLE Rows look_up(std::size_t row) const { return {row, rows[row]}; }
  template <class Element>
  SHAKEDOWN_PORTABLE void at(Rows own, std::size_t column) const {
    to.set(own.row, column, from.get(own.in_table, column));
  }
};

// A batch's embeddings: each sample has one of `vectors` in each slot.
struct Embedded {
  Matrix vectors;
  const std::uint32_t* places;  // by sample, then slot
  std::size_t slots;
  std::size_t width;

  [[nodiscard]] Embedded from(std::size_t sample) const {
    return {vectors, places + sample * slots, slots, width};
  }
  [[nodiscard]] SHAKEDOWN_PORTABLE const float* of(std::size_t sample, std::size_t slot) const {
    return static_cast<const float*>(vectors.data) + places[sample * slots + slot] * vectors.stride;
  }
};

// Lays each sample's embeddings side by side, as operands. Its rows are pairs of sample and slot.
struct Concatenate {
  Embedded from;
  Matrix to;
  // Both count elements.
  [[nodiscard]] SHAKEDOWN_PORTABLE Rows look_up(std::size_t pair) const {
    const std::size_t sample =
        static_cast<std::uint32_t>(pair) / static_cast<std::uint32_t>(from.slots);
    return {sample * to.stride + (pair - sample * from.slots) * from.width,
            from.places[pair] * from.vectors.stride};
  }
  template <class Element>
  SHAKEDOWN_PORTABLE void at(Rows starts, std::size_t column) const {
    to.set<Element>(0, starts.row + column, from.vectors.get(0, starts.in_table + column));
  }
};

// The dot products of all pairs among a sample's dense vector and its embeddings. The dense vector
// is the first `width` operands of `features`, and the products follow it.
struct Interaction {
  static constexpr std::size_t most_vectors = 32;

  Embedded embedded;
  Matrix features;
  // For the backward pass: the gradient of `features`, in fp32; and for results, that of the
  // embeddings, side by side in fp32, and that of the dense vector before its ReLU, as operands.
  Matrix gradient = {};
  Matrix embedding_gradient = {};
  Matrix dense_gradient = {};

  [[nodiscard]] SHAKEDOWN_PORTABLE std::size_t vectors() const { return embedded.slots + 1; }
  // For j < i.
  [[nodiscard]] SHAKEDOWN_PORTABLE std::size_t column_of(std::size_t i, std::size_t j) const {
    return embedded.width + i * (i - 1) / 2 + j;
  }
  [[nodiscard]] SHAKEDOWN_PORTABLE float pair_gradient(std::size_t sample, std::size_t i,
                                                       std::size_t j) const {
    return i == j ? 0 : gradient.get(sample, column_of(larger(i, j), smaller(i, j)));
  }
  template <class Element>
  SHAKEDOWN_PORTABLE void finish_dense(std::size_t sample, std::size_t column, float sum) const {
    const float total = sum + gradient.get(sample, column);
    dense_gradient.set<Element>(sample, column,
                                features.get<Element>(sample, column) > 0 ? total : 0);
  }
};

// The cross layers x[l+1] = x0 (x[l] . w[l]) + b[l] + x[l], and the output's x[L] . w[L].
// Each x[l] is a[l] x0 plus the earlier biases, for a number a[l]. So one matrix product gives all
// p[l] = x0 . w[l]; with q[l], the earlier biases times w[l], a[l+1] = a[l] (1 + p[l]) + q[l].
struct Cross {
  std::size_t layers;
  std::size_t features;
  Matrix weights;  // a row for each feature: w[0] to w[L], then b[0] to b[L-1]
  Matrix offsets;  // a row for each feature, whose sum is q

  [[nodiscard]] SHAKEDOWN_PORTABLE float biases_before(std::size_t feature,
                                                       std::size_t layer) const {
    float sum = 0;
    for (std::size_t l = 0; l < layer; ++l) sum += weights.get(feature, layers + 1 + l);
    return sum;
  }
};

// Over features and layers: one term of q.
struct CrossTerm {
  Cross cross;
  template <class Element>
  SHAKEDOWN_PORTABLE void at(std::size_t feature, std::size_t layer) const {
    cross.offsets.set(feature, layer,
                      cross.biases_before(feature, layer) * cross.weights.get(feature, layer));
  }
};

// One row.
struct SumColumns {
  Matrix from;
  std::size_t rows;
  Matrix to;
  template <class Element>
  SHAKEDOWN_PORTABLE void at(std::size_t /*row*/, std::size_t column) const {
    float sum = 0;
    for (std::size_t row = 0; row < rows; ++row) sum += from.get(row, column);
    to.set(0, column, sum);
  }
};

// One column. It keeps each a[l], and gives the cross network's part of the logit.
struct CrossForward {
  std::size_t layers;
  Matrix p;
  Matrix q;  // one row
  Matrix a;
  Matrix logit;
  template <class Element>
  SHAKEDOWN_PORTABLE void at(std::size_t row, std::size_t /*column*/) const {
    float factor = 1;
    for (std::size_t l = 0; l < layers; ++l) {
      a.set(row, l, factor);
      factor = factor * (1 + p.get(row, l)) + q.get(0, l);
    }
    a.set(row, layers, factor);
    logit.set(row, 0, factor * p.get(row, layers) + q.get(0, layers));
  }
};

// One column.
struct CrossBack {
  std::size_t layers;
  Matrix p;
  Matrix a;
  Matrix logit_gradient;
  Matrix p_gradient;  // operands, both
  Matrix q_gradient;
  template <class Element>
  SHAKEDOWN_PORTABLE void at(std::size_t row, std::size_t /*column*/) const {
    float slope = logit_gradient.get(row, 0);
    for (std::size_t l = layers + 1; l-- > 0;) {
      p_gradient.set<Element>(row, l, slope * a.get(row, l));
      q_gradient.set<Element>(row, l, slope);
      slope *= p.get(row, l) + (l < layers ? 1.0F : 0.0F);
    }
  }
};

// One column, over all of the weights' rows: adds what q owes to w and b. The product's own bias,
// in the row after the features, is not the model's, and stays 0.
struct CrossBiasBack {
  Cross cross;
  Matrix q_gradient;  // one row, summed over the batch
  Matrix gradient;
  template <class Element>
  SHAKEDOWN_PORTABLE void at(std::size_t feature, std::size_t /*column*/) const {
    float later = 0;
    for (std::size_t l = cross.layers + 1; l-- > 0;) {
      if (l < cross.layers) gradient.set(feature, cross.layers + 1 + l, later);
      later += q_gradient.get(0, l) * cross.weights.get(feature, l);
      const float of_w =
          gradient.get(feature, l) + q_gradient.get(0, l) * cross.biases_before(feature, l);
      gradient.set(feature, l, feature < cross.features ? of_w : 0);
    }
  }
};

}  // namespace shakedown::nn
