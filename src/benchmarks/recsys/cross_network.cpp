#include "benchmarks/recsys/cross_network.hpp"

#include <cmath>

namespace shakedown::recsys {

CrossNetwork::CrossNetwork(neural::Arena& arena, neural::DenseWeights& dense, std::size_t batch,
                           const Features& in, std::size_t wanted_inputs, std::size_t layers,
                           neural::Tensor::Start output_start)
    : dense_(dense),
      in_(in),
      layers_(layers),
      width_(round_up(2 * layers + 1, nn::output_multiple)),
      terms_(arena.floats(in.count, layers + 1)),
      q_(arena.floats(1, layers + 1)),
      p_(arena.floats(batch, width_)),
      a_(arena.floats(batch, layers + 1)),
      p_gradient_(arena.operands(batch, width_)),
      q_gradient_(arena.operands(batch, width_)),
      q_gradient_sums_(arena.gapless(nn::output_multiple, width_)),
      layer_(dense.add(neural::Linear{in.values, p_gradient_, in.padded, width_,
                                      round_up(wanted_inputs, nn::output_multiple)})) {
  const float spread = 1 / std::sqrt(static_cast<float>(in.count));
  dense.add({"cross.weight", layer_, 0, in.count, layers, {spread, true}});
  dense.add({"cross.output_weight", layer_, 0, in.count, 1, output_start, layers});
  dense.add({"cross.bias", layer_, 0, in.count, layers, {}, layers + 1});
}

void CrossNetwork::prepare(nn::Ops& ops) const {
  ops.whole().apply(nn::CrossTerm{cross()}, in_.count, layers_ + 1);
  ops.whole().apply(nn::SumColumns{terms_, in_.count, q_}, 1, layers_ + 1);
}

void CrossNetwork::forward(const Slice& slice, Matrix logit) const {
  slice.lane.forward({dense_.layer(layer_), slice.of(in_.values), slice.of(p_)}, slice.count);
  slice.lane.apply(nn::CrossForward{layers_, slice.of(p_), q_, slice.of(a_), slice.of(logit)},
                   slice.count, 1);
}

void CrossNetwork::backward(const Slice& slice, Matrix logit_gradient, Matrix in_gradient) const {
  slice.lane.apply(nn::CrossBack{layers_, slice.of(p_), slice.of(a_), slice.of(logit_gradient),
                                 slice.of(p_gradient_), slice.of(q_gradient_)},
                   slice.count, 1);
  slice.lane.backward(
      {dense_.layer(layer_), slice.of(p_gradient_), slice.of(in_gradient), {}, true}, slice.count);
}

// The last inputs include the one that is always 1, so a product with them sums over the batch.
void CrossNetwork::complete_gradient(nn::Ops& ops, std::size_t samples) const {
  const std::size_t last_inputs = in_.padded - nn::output_multiple;
  ops.multiply_over_rows(in_.values.from(0, last_inputs), q_gradient_, samples, nn::output_multiple,
                         width_, q_gradient_sums_.floats());
  ops.whole().apply(nn::CrossBiasBack{cross(), q_gradient_sums_.from(in_.count - last_inputs),
                                      dense_.gradient_of(layer_)},
                    in_.padded, 1);
}

}  // namespace shakedown::recsys
