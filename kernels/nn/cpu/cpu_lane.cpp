#include "kernels/nn/cpu/crew.hpp"
#include "kernels/nn/cpu/loops.hpp"

namespace shakedown::nn {
namespace {

Rectify on_block(Rectify whole, Matrix sums, std::size_t row, std::size_t column) {
  whole.dropout.first_row += row;
  whole.dropout.first_column += column;
  return {sums, whole.to.from(row, column), whole.dropout};
}

RectifyBack on_block(const RectifyBack& whole, Matrix sums, std::size_t row, std::size_t column) {
  return {sums, whole.to.from(row, column), whole.units.from(row, column), whole.gain};
}

class CpuLane final : public Lane {
 public:
  CpuLane(Crew& crew, std::size_t first, int threads)
      : crew_(crew), first_(first), threads_(threads) {}

  void apply(const Operation& operation, std::size_t rows, std::size_t columns) override {
    in_ranges(rows, 1 + 4096 / larger<std::size_t>(columns, 16), [&](Range range) {
      apply_loop(operation, operand_type(crew_.arithmetic), range, columns);
    });
  }

  void forward(const Pass& pass, std::size_t rows) override {
    multiply(crew_.forward[pass.layer.index], pass, rows);
  }
  void backward(const Pass& pass, std::size_t rows) override {
    multiply(crew_.backward[pass.layer.index], pass, rows);
  }

  void interact(const Interaction& interaction, std::size_t rows) override {
    in_ranges(rows, 1, [&](Range range) { interact_loop(interaction, range); });
  }
  void interact_back(const Interaction& interaction, std::size_t rows) override {
    in_ranges(rows, 1, [&](Range range) { interact_back_loop(interaction, range); });
  }

 private:
  template <class Body>
  void in_ranges(std::size_t rows, std::size_t least, const Body& body) {
    if (rows == 0) return;
    const std::size_t step = balanced_step(threads_, rows, smaller(least, rows), rows);
    run_tasks(threads_, divide_up(rows, step), [&](std::size_t task, std::size_t) {
      body(Range{task * step, smaller(rows, (task + 1) * step)});
    });
  }

  void multiply(const PackedWeights& weights, const Pass& pass, std::size_t rows) {
    const std::size_t row_blocks = divide_up(rows, Crew::block_rows);
    const bool is_plain = pass.activation.index() == 0;
    run_tasks(threads_, row_blocks * weights.blocks(), [&](std::size_t task, std::size_t thread) {
      Crew::Member& member = crew_.members[first_ + thread];
      const std::size_t block = task % weights.blocks();
      const std::size_t row = task / weights.blocks() * Crew::block_rows;
      const std::size_t column = block * weights.block_columns;
      const Matrix sums =
          is_plain ? pass.out.from(row, column) : Matrix{member.sums.data(), Crew::sums_stride};
      MatrixProduct product = weights.block(block);
      product.rows = smaller(Crew::block_rows, rows - row);
      product.a = {pass.in.from(row).data, pass.in.stride};
      product.b.data = weights.bytes.data() + block * weights.block_bytes;
      product.c = sums.data;
      product.c_stride = sums.stride;
      product.accumulate = pass.accumulate;
      member.multiplier->multiply_packed(product);
      std::visit(
          [&]<class Kind>(const Kind& activation) {
            if constexpr (!std::is_same_v<Kind, std::monostate>) {
              apply_loop(on_block(activation, sums, row, column), pass.in.type, {0, product.rows},
                         product.columns);
            }
          },
          pass.activation);
    });
  }

  Crew& crew_;
  std::size_t first_;
  int threads_;
};

}  // namespace

std::unique_ptr<Lane> make_cpu_lane(Crew& crew, std::size_t first, int threads) {
  return std::make_unique<CpuLane>(crew, first, threads);
}

}  // namespace shakedown::nn
