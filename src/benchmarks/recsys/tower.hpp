// Linear layers one after another, with ReLU and dropout.
#pragma once

#include "harness/neural/network.hpp"

namespace shakedown::recsys {

using neural::Matrix;

// Some rows of a batch.
struct Slice {
  nn::Lane& lane;
  std::size_t first;
  std::size_t count;

  [[nodiscard]] Matrix of(Matrix matrix, std::size_t column = 0) const {
    return matrix.from(first, column);
  }
};

// The operands that a tower starts from: some features, and then a 1.
struct Features {
  Features(neural::Arena& arena, std::size_t batch, std::size_t features);

  std::size_t count;
  std::size_t padded;
  Matrix values;
};

class Tower {
 public:
  struct Plan {
    std::string name;
    std::vector<std::size_t> widths;
    std::size_t wanted_inputs;  // the first features, whose gradient backward() gives
    // Where the last layer's units go. If it is empty, that layer is a logit, with no ReLU.
    Matrix out = {};
    float dropout = 0;
    float weight_gain = 1;
  };

  Tower(neural::Arena& arena, neural::DenseWeights& dense, std::size_t batch, const Features& in,
        const Plan& plan);

  [[nodiscard]] double operations() const { return operations_; }
  [[nodiscard]] double memory_bytes() const { return memory_bytes_; }
  [[nodiscard]] Matrix out() const { return stages_.back().out; }
  // For the caller to fill, before the ReLU.
  [[nodiscard]] Matrix out_gradient() const { return stages_.back().out_gradient; }
  [[nodiscard]] Matrix in_gradient() const { return in_gradient_; }

  void forward(const Slice& slice, const neural::Turn& turn) const;
  void backward(const Slice& slice) const;

 private:
  struct Stage {
    std::size_t layer;
    Matrix in;
    Matrix out;
    Matrix out_gradient;
  };

  const neural::DenseWeights& dense_;
  nn::Dropout dropout_;
  bool ends_in_logit_;
  std::vector<Stage> stages_;
  Matrix in_gradient_;
  double operations_ = 0;
  double memory_bytes_ = 0;
};

}  // namespace shakedown::recsys
