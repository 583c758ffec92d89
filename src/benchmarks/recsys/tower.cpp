#include "benchmarks/recsys/tower.hpp"

#include <cmath>

namespace shakedown::recsys {

Features::Features(neural::Arena& arena, std::size_t batch, std::size_t features)
    : count(features),
      padded(round_up(features + 1, nn::output_multiple)),
      values(arena.operands(batch, padded)) {
  arena.set_to_one(values.from(0, count), batch, 1);
}

Tower::Tower(neural::Arena& arena, neural::DenseWeights& dense, std::size_t batch,
             const Features& in, const Plan& plan)
    : dense_(dense), dropout_{plan.dropout}, ends_in_logit_(plan.out.stride == 0) {
  neural::Linear linear{
      in.values, {}, in.padded, 0, round_up(plan.wanted_inputs, nn::output_multiple)};
  if (linear.back_inputs > 0) in_gradient_ = arena.floats(batch, linear.back_inputs);
  std::size_t inputs = in.count;
  std::size_t one = in.count;
  std::size_t wanted = plan.wanted_inputs;
  for (const std::size_t width : plan.widths) {
    linear.outputs = round_up(width, nn::output_multiple);
    linear.out_gradient = arena.operands(batch, linear.outputs);
    const std::size_t layer = dense.add(linear);
    const auto name = fmt::format("{}.{}", plan.name, stages_.size());
    const float spread = plan.weight_gain * std::sqrt(2 / static_cast<float>(inputs + width));
    dense.add({name + ".weight", layer, 0, inputs, width, {spread, true}});
    dense.add(
        {name + ".bias", layer, one, 0, width, {1 / std::sqrt(static_cast<float>(width)), true}});
    operations_ += static_cast<double>(2 * width * (2 * inputs + wanted));
    memory_bytes_ += static_cast<double>(2 * (inputs + width) * size_of(arena.operand()));

    Matrix out = plan.out;
    if (stages_.size() + 1 < plan.widths.size()) {
      out = arena.operands(batch, linear.outputs + nn::input_multiple);
      arena.set_to_one(out.from(0, linear.outputs), batch, 1);
    } else if (ends_in_logit_) {
      out = arena.floats(batch, linear.outputs);
    }
    stages_.push_back({layer, linear.in, out, linear.out_gradient});
    inputs = wanted = width;
    one = linear.outputs;
    linear = {out, {}, one + nn::input_multiple, 0, one};
  }
}

void Tower::forward(const Slice& slice, const neural::Turn& turn) const {
  for (const Stage& stage : stages_) {
    nn::Pass pass{dense_.layer(stage.layer), slice.of(stage.in), slice.of(stage.out)};
    if (&stage != &stages_.back() || !ends_in_logit_) {
      pass.activation =
          nn::Rectify{{},
                      pass.out,
                      {turn.trains ? dropout_.rate : 0, hash_combine(turn.dropout_key, stage.layer),
                       turn.staged.batch.first_row + slice.first}};
    }
    slice.lane.forward(pass, slice.count);
  }
}

void Tower::backward(const Slice& slice) const {
  for (std::size_t i = stages_.size(); i-- > 1;) {
    const Matrix to = slice.of(stages_[i - 1].out_gradient);
    slice.lane.backward({dense_.layer(stages_[i].layer), slice.of(stages_[i].out_gradient), to,
                         nn::RectifyBack{{}, to, slice.of(stages_[i].in), dropout_.gain()}},
                        slice.count);
  }
  const nn::Layer& first = dense_.layer(stages_[0].layer);
  if (first.back_inputs == 0) return;
  slice.lane.backward({first, slice.of(stages_[0].out_gradient), slice.of(in_gradient_)},
                      slice.count);
}

}  // namespace shakedown::recsys
