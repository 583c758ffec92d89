// Each layer is one linear layer on [its last output | its input | 1 1], the ones being for
// PyTorch's two biases. So a time step is one product and one fused pass over the cells, either
// way, and the weight gradient is one product over all time steps.
#include "benchmarks/lstm/stack.hpp"

#include <fmt/format.h>

#include <cmath>

namespace shakedown::lstm {
namespace {

using neural::Matrix;

struct Level {
  Matrix in;  // these three have a block of the batch's rows for each time step
  Matrix gates;
  Matrix state;
  Matrix in_gradient;  // of one time step: its last output's, then its input's
  Matrix state_gradient;
};

// Some rows of a batch.
struct Slice {
  nn::Lane& lane;
  std::size_t first;
  std::size_t count;
  std::size_t batch;

  [[nodiscard]] Matrix of(Matrix matrix, std::size_t time = 0, std::size_t column = 0) const {
    return matrix.from(time * batch + first, column);
  }
};

class Stack final : public neural::Network {
 public:
  Stack(neural::Arena& arena, Shape shape, std::size_t batch, bool has_moments)
      : shape_(shape),
        width_(round_up(shape.hidden, nn::output_multiple)),
        operand_bytes_(size_of(arena.operand())),
        zeros_(arena.zeros(width_)),
        sums_(arena.floats(batch, 4 * width_)),
        head_in_(arena.operands(batch, width_ + nn::input_multiple)),
        head_out_(arena.floats(batch, nn::output_multiple)),
        head_gradient_(arena.operands(batch, nn::output_multiple)),
        top_gradient_(arena.floats(batch, width_)) {
    const neural::Tensor::Start start{1 / std::sqrt(static_cast<float>(shape.hidden))};
    for (std::size_t i = 0; i < shape.layers; ++i) add_level(arena, batch, start);
    arena.set_to_one(head_in_.from(0, width_), batch, 1);
    const std::size_t head = dense_.add(neural::Linear{
        head_in_, head_gradient_, width_ + nn::input_multiple, nn::output_multiple, width_});
    dense_.add({"head.weight", head, 0, shape.hidden, 1, start});
    dense_.add({"head.bias", head, width_, 0, 1, start});
    dense_.allocate(arena, has_moments);
  }

  [[nodiscard]] Cost cost() const override {
    const auto [layers, hidden, inputs, window] = shape_;
    const std::size_t cell_bytes = 20 * operand_bytes_ + 2 * sizeof(float);
    return {static_cast<double>(window * 8 * hidden * (2 * inputs + (6 * layers - 3) * hidden)),
            static_cast<double>(window * layers * hidden * cell_bytes)};
  }

  void run(neural::Site site, const neural::Turn& turn) override {
    constexpr std::size_t cached_rows = 64;
    const std::size_t batch = turn.staged.batch.rows();
    site.ops.in_slices(
        batch, cached_rows, [&](nn::Lane& lane, std::size_t first, std::size_t count) {
          const Slice slice{lane, first, count, batch};
          load(slice, Matrix::of(turn.staged.inputs, shape_.inputs));
          lane.repeat(2 * batch, [&] { forward(slice); });
          lane.apply(
              nn::Loss{nn::Loss::Kind::squared, slice.of(head_out_), turn.staged.labels + first,
                       turn.gradient_scale, slice.of(head_gradient_), slice.of(turn.scores)},
              count, 1);
          if (turn.trains) lane.repeat(2 * batch + 1, [&] { backward(slice); });
        });
  }

 private:
  void add_level(neural::Arena& arena, std::size_t batch, neural::Tensor::Start start) {
    const std::size_t index = levels_.size();
    const std::size_t ones = width_ + (index == 0 ? shape_.inputs : width_);
    const std::size_t inputs = round_up(ones + 2, nn::input_multiple);
    const std::size_t back_inputs = index == 0 ? width_ : 2 * width_;
    const std::size_t rows = shape_.window * batch;
    const Level& level =
        levels_.emplace_back(Level{arena.operands(rows + batch, inputs),
                                   arena.operands(rows, 4 * width_), arena.gapless(rows, width_),
                                   arena.floats(batch, back_inputs), arena.floats(batch, width_)});
    arena.set_to_one(level.in.from(0, ones), rows, 2);
    dense_.add(
        neural::Linear{level.in, level.gates, inputs, 4 * width_, back_inputs, shape_.window});
    const auto name = [&](const char* kind, std::size_t first_input, std::size_t count) {
      dense_.add({fmt::format("lstm.{}_l{}", kind, index), index, first_input, count,
                  4 * shape_.hidden, start, 0, 4});
    };
    name("weight_ih", width_, index == 0 ? shape_.inputs : shape_.hidden);
    name("weight_hh", 0, shape_.hidden);
    name("bias_ih", ones, 0);
    name("bias_hh", ones + 1, 0);
  }

  void load(const Slice& slice, Matrix inputs) const {
    const std::size_t together = slice.count == slice.batch ? shape_.window : 1;
    for (std::size_t time = 0; time < shape_.window; time += together) {
      slice.lane.apply(nn::Convert{slice.of(inputs, time), slice.of(levels_[0].in, time, width_)},
                       together * slice.count, shape_.inputs);
    }
  }

  [[nodiscard]] Matrix state_before(const Slice& slice, const Level& level,
                                    std::size_t time) const {
    return time == 0 ? zeros_ : slice.of(level.state, time - 1);
  }

  void forward(const Slice& slice) const {
    // A shorter batch will have written its later time steps here.
    for (const Level& level : levels_)
      slice.lane.apply(nn::Fill{slice.of(level.in), 0}, slice.count, width_);
    for (std::size_t time = 0; time < shape_.window; ++time) {
      for (std::size_t i = 0; i < levels_.size(); ++i) {
        const Level& level = levels_[i];
        const Matrix above =
            i + 1 < levels_.size() ? slice.of(levels_[i + 1].in, time, width_) : slice.of(head_in_);
        slice.lane.forward({dense_.layer(i), slice.of(level.in, time), slice.of(sums_)},
                           slice.count);
        slice.lane.apply(nn::Cell{width_, slice.of(sums_), state_before(slice, level, time),
                                  slice.of(level.state, time), slice.of(level.gates, time),
                                  slice.of(level.in, time + 1), above},
                         slice.count, width_);
      }
    }
    slice.lane.forward({dense_.layer(levels_.size()), slice.of(head_in_), slice.of(head_out_)},
                       slice.count);
  }

  void backward(const Slice& slice) const {
    slice.lane.backward(
        {dense_.layer(levels_.size()), slice.of(head_gradient_), slice.of(top_gradient_)},
        slice.count);
    for (std::size_t time = shape_.window; time-- > 0;) {
      const bool is_last = time + 1 == shape_.window;
      Matrix from_above = is_last ? slice.of(top_gradient_) : zeros_;
      for (std::size_t i = levels_.size(); i-- > 0;) {
        const Level& level = levels_[i];
        const Matrix gates = slice.of(level.gates, time);
        const Matrix carried = slice.of(level.state_gradient);
        slice.lane.apply(nn::CellBack{width_, gates, state_before(slice, level, time),
                                      slice.of(level.state, time),
                                      is_last ? zeros_ : slice.of(level.in_gradient), from_above,
                                      is_last ? zeros_ : carried, carried},
                         slice.count, width_);
        slice.lane.backward({dense_.layer(i), gates, slice.of(level.in_gradient)}, slice.count);
        from_above = slice.of(level.in_gradient, 0, width_);
      }
    }
  }

  Shape shape_;
  std::size_t width_;  // hidden units, with the padding
  std::size_t operand_bytes_;
  Matrix zeros_;
  Matrix sums_;
  Matrix head_in_;
  Matrix head_out_;
  Matrix head_gradient_;
  Matrix top_gradient_;
  std::vector<Level> levels_;
};

}  // namespace

std::unique_ptr<neural::Network> make_stack(neural::Arena& arena, Shape shape, std::size_t batch,
                                            bool has_moments) {
  return std::make_unique<Stack>(arena, shape, batch, has_moments);
}

}  // namespace shakedown::lstm
