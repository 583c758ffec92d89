// The cross layers of Deep & Cross, with their part of the output layer. nn::Cross has the algebra.
#pragma once

#include "benchmarks/recsys/tower.hpp"

namespace shakedown::recsys {

class CrossNetwork {
 public:
  // `wanted_inputs` is as in Tower.
  CrossNetwork(neural::Arena& arena, neural::DenseWeights& dense, std::size_t batch,
               const Features& in, std::size_t wanted_inputs, std::size_t layers,
               neural::Tensor::Start output_start);

  [[nodiscard]] std::size_t layer() const { return layer_; }
  [[nodiscard]] double operations() const {
    return static_cast<double>(6 * in_.count * (layers_ + 1));
  }

  // Once for each batch, before its slices.
  void prepare(nn::Ops& ops) const;
  void forward(const Slice& slice, Matrix logit) const;
  // Adds to `in_gradient`.
  void backward(const Slice& slice, Matrix logit_gradient, Matrix in_gradient) const;
  // After the linear layer's own gradient.
  void complete_gradient(nn::Ops& ops, std::size_t samples) const;

 private:
  [[nodiscard]] nn::Cross cross() const {
    return {layers_, in_.count, dense_.weights_of(layer_), terms_};
  }

  const neural::DenseWeights& dense_;
  Features in_;
  std::size_t layers_;
  std::size_t width_;
  Matrix terms_;
  Matrix q_;
  Matrix p_;
  Matrix a_;
  Matrix p_gradient_;
  Matrix q_gradient_;
  Matrix q_gradient_sums_;
  std::size_t layer_;
};

}  // namespace shakedown::recsys
