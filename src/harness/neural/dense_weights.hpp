// The linear layers of a network, which every rank has whole: one array of fp32 weights, and the
// like for their gradient, their moments and their copy as operands.
#pragma once

#include <string>

#include "harness/neural/arena.hpp"
#include "results/hdf5.hpp"

namespace shakedown::neural {

struct Linear {
  Matrix in;  // operands, as is the next
  Matrix out_gradient;
  std::size_t inputs;
  std::size_t outputs;
  std::size_t back_inputs;
  std::size_t rows_per_sample = 1;
};

// The part of a layer that PyTorch would hold under one name, without the padding.
struct Tensor {
  struct Start {
    float spread = 0;  // the bound, or the standard deviation
    bool is_normal = false;
  };

  std::string name;
  std::size_t layer;
  std::size_t first_input;
  std::size_t inputs;  // 0 for a bias
  std::size_t outputs;
  Start start;
  std::size_t first_output = 0;
  std::size_t groups = 1;  // of outputs, each padded by itself

  [[nodiscard]] std::size_t size() const { return outputs * larger<std::size_t>(inputs, 1); }
};

class DenseWeights {
 public:
  // Returns the layer's index. Gradients are taken and exchanged from the last to the first.
  std::size_t add(const Linear& linear);
  void add(Tensor tensor) { tensors_.push_back(std::move(tensor)); }
  // After all layers.
  void allocate(Arena& arena, bool has_moments);

  [[nodiscard]] std::size_t layers() const { return layers_.size(); }
  [[nodiscard]] const nn::Layer& layer(std::size_t index) const { return layers_[index]; }
  [[nodiscard]] Matrix weights_of(std::size_t index) const { return part_of(weights_, index); }
  [[nodiscard]] Matrix gradient_of(std::size_t index) const { return part_of(gradient_, index); }
  // Of the array, with the padding; `offset(layers())` is its size.
  [[nodiscard]] std::size_t offset(std::size_t index) const { return offsets_[index]; }
  [[nodiscard]] std::size_t parameters() const;
  [[nodiscard]] const std::vector<Tensor>& tensors() const { return tensors_; }
  // In the array, of a tensor's element in PyTorch's order.
  [[nodiscard]] std::size_t place_of(const Tensor& tensor, std::size_t element) const;

  void restart(nn::Ops& ops, std::uint64_t seed);
  void take_gradient(nn::Ops& ops, std::size_t index, std::size_t samples) const;
  void find_overflow(nn::Ops& ops, float* overflowed) const;
  void update(nn::Ops& ops, const nn::Update& update);

  void upload(nn::Ops& ops, std::span<const float> values);
  [[nodiscard]] std::vector<float> download(nn::Ops& ops) const;
  void save(nn::Ops& ops, hdf5::Object& file) const;

 private:
  [[nodiscard]] Matrix part_of(Matrix array, std::size_t index) const {
    return array.from(0, offsets_[index]).with_stride(layers_[index].outputs);
  }

  std::vector<Linear> linears_;
  std::vector<nn::Layer> layers_;
  std::vector<std::size_t> offsets_{0};
  std::vector<Tensor> tensors_;
  std::size_t rows_ = 0;
  Matrix weights_;
  Matrix gradient_;
  Matrix first_;
  Matrix second_;
  Matrix operands_;
};

}  // namespace shakedown::neural
