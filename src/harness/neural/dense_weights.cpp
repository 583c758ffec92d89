#include "harness/neural/dense_weights.hpp"

namespace shakedown::neural {
namespace {

constexpr std::size_t row_length = 1024;

}  // namespace

std::size_t DenseWeights::add(const Linear& linear) {
  linears_.push_back(linear);
  layers_.push_back({layers_.size(), linear.inputs, linear.outputs, linear.back_inputs, {}});
  offsets_.push_back(offsets_.back() + linear.inputs * linear.outputs);
  return layers_.size() - 1;
}

void DenseWeights::allocate(Arena& arena, bool has_moments) {
  rows_ = divide_up(offsets_.back(), row_length);
  weights_ = arena.gapless(rows_, row_length);
  gradient_ = arena.gapless(rows_, row_length);
  if (has_moments) {
    first_ = arena.gapless(rows_, row_length);
    second_ = arena.gapless(rows_, row_length);
  }
  operands_ = arena.operand() == DataType::float32
                  ? weights_
                  : arena.gapless(rows_, row_length, arena.operand());
  for (nn::Layer& layer : layers_) layer.weights = part_of(operands_, layer.index);
}

std::size_t DenseWeights::parameters() const {
  std::size_t count = 0;
  for (const Tensor& tensor : tensors_) count += tensor.size();
  return count;
}

std::size_t DenseWeights::place_of(const Tensor& tensor, std::size_t element) const {
  const std::size_t inputs = larger<std::size_t>(tensor.inputs, 1);
  const std::size_t outputs = layers_[tensor.layer].outputs;
  const std::size_t group = tensor.outputs / tensor.groups;
  const std::size_t output = element / inputs;
  return offsets_[tensor.layer] + (tensor.first_input + element % inputs) * outputs +
         tensor.first_output + output / group * (outputs / tensor.groups) + output % group;
}

void DenseWeights::restart(nn::Ops& ops, std::uint64_t seed) {
  std::vector<float> values(rows_ * row_length);
  for (std::size_t i = 0; i < tensors_.size(); ++i) {
    const Tensor& tensor = tensors_[i];
    const std::uint64_t key = hash_combine(seed, i);
    for (std::size_t element = 0; element < tensor.size(); ++element) {
      const std::uint64_t bits = random_bits(key, element);
      values[place_of(tensor, element)] =
          tensor.start.spread * (tensor.start.is_normal ? normal(bits) : 2 * uniform(bits) - 1);
    }
  }
  const std::size_t bytes = values.size() * sizeof(float);
  for (const Matrix& moment : {first_, second_}) {
    if (moment.data != nullptr) ops.clear(moment.data, bytes);
  }
  upload(ops, values);
}

void DenseWeights::upload(nn::Ops& ops, std::span<const float> values) {
  ops.workspace().copy(weights_.data, values.data(), values.size_bytes());
  if (operands_.data != weights_.data)
    ops.whole().apply(nn::Convert{weights_, operands_}, rows_, row_length);
  ops.prepare(layers_);
}

void DenseWeights::take_gradient(nn::Ops& ops, std::size_t index, std::size_t samples) const {
  const Linear& linear = linears_[index];
  ops.multiply_over_rows(linear.in, linear.out_gradient, samples * linear.rows_per_sample,
                         linear.inputs, linear.outputs, gradient_of(index).floats());
}

void DenseWeights::find_overflow(nn::Ops& ops, float* overflowed) const {
  ops.clear(overflowed, sizeof(float));
  ops.whole().apply(nn::FindOverflow{gradient_, overflowed}, rows_, row_length);
}

void DenseWeights::update(nn::Ops& ops, const nn::Update& update) {
  const nn::Trained all{weights_, first_, second_, gradient_};
  const auto apply = [&]<class Rule>(const Rule& rule) {
    const bool is_own_operand = operands_.data == weights_.data;
    ops.whole().apply(is_own_operand ? nn::Operation(rule) : nn::AndConvert<Rule>{rule, operands_},
                      rows_, row_length);
  };
  first_.data != nullptr ? apply(nn::Adam{{all, update}}) : apply(nn::Descend{{all, update}});
  ops.prepare(layers_);
}

std::vector<float> DenseWeights::download(nn::Ops& ops) const {
  std::vector<float> values(offsets_.back());
  ops.workspace().copy(values.data(), weights_.data, values.size() * sizeof(float));
  return values;
}

void DenseWeights::save(nn::Ops& ops, hdf5::Object& file) const {
  const std::vector<float> all = download(ops);
  for (const Tensor& tensor : tensors_) {
    std::vector<float> values(tensor.size());
    for (std::size_t i = 0; i < values.size(); ++i) values[i] = all[place_of(tensor, i)];
    std::vector shape{tensor.outputs};
    if (tensor.inputs > 0) shape.push_back(tensor.inputs);
    file.add_array<float>(tensor.name, shape).write_rows(0, values);
  }
}

}  // namespace shakedown::neural
