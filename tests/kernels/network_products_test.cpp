// A network's three products on the CPU, on whole numbers that both arithmetics hold exactly.
#include <gtest/gtest.h>

#include "harness/neural/arena.hpp"
#include "kernels/blas/cpu_multipliers.hpp"
#include "kernels/blas/plain_product.hpp"
#include "kernels/simd.hpp"

namespace shakedown::neural {
namespace {

class Products {
 public:
  Products(Arithmetic arithmetic, int threads, bool use_onednn)
      : arithmetic_(arithmetic),
        ops_(nn::make_cpu_ops(arithmetic, threads, use_onednn)),
        arena_(arithmetic, ops_.get()) {}

  void check(std::size_t rows, std::size_t inputs, std::size_t outputs) {
    const nn::Layer layer{0, inputs, outputs, inputs / 16 * 16, drawn(inputs, outputs)};
    const Matrix in = drawn(rows, inputs);
    const Matrix gradient = drawn(rows, outputs);
    const Matrix out = arena_.floats(rows, outputs);
    const Matrix back = arena_.floats(rows, inputs);
    const Matrix sums = arena_.gapless(inputs, outputs);
    ops_->prepare({&layer, 1});
    ops_->in_slices(rows, 200, [&](nn::Lane& lane, std::size_t first, std::size_t count) {
      lane.forward({layer, in.from(first), out.from(first)}, count);
    });
    ops_->whole().backward({layer, gradient, back}, rows);
    ops_->multiply_over_rows(in, gradient, rows, inputs, outputs, sums.floats());
    const MatrixProduct::Operand weights{layer.weights.data, layer.weights.stride};
    expect({arithmetic_, rows, outputs, inputs, {in.data, in.stride}, weights}, out);
    expect({arithmetic_,
            rows,
            layer.back_inputs,
            outputs,
            {gradient.data, gradient.stride},
            {weights.data, weights.stride, true}},
           back);
    expect({arithmetic_,
            inputs,
            outputs,
            rows,
            {in.data, in.stride, true},
            {gradient.data, gradient.stride}},
           sums);
  }

 private:
  Matrix drawn(std::size_t rows, std::size_t columns) {
    std::vector<float> values(rows * columns);
    for (float& value : values) value = static_cast<float>(random_bits(1, draws_++) % 7) - 3;
    const Matrix operands = arena_.operands(rows, columns);
    ops_->whole().apply(nn::Convert{Matrix::of(values.data(), columns), operands}, rows, columns);
    return operands;
  }

  static void expect(MatrixProduct product, Matrix found) {
    std::vector<float> wanted(product.rows * product.columns);
    product.c = wanted.data();
    product.c_stride = product.columns;
    multiply_plainly(product, 1);
    for (std::size_t i = 0; i < wanted.size(); ++i) {
      ASSERT_EQ(found.get(i / product.columns, i % product.columns), wanted[i])
          << "at " << i << " of " << product.rows << " x " << product.columns;
    }
  }

  Arithmetic arithmetic_;
  std::unique_ptr<nn::Ops> ops_;
  Arena arena_;
  std::uint64_t draws_ = 0;
};

void check_shapes(bool use_onednn) {
  for (const Arithmetic arithmetic : {Arithmetic::fp32, Arithmetic::bf16}) {
    if (arithmetic == Arithmetic::bf16 &&
        !(selected_simd_target() == "avx512" && onednn_has_bf16()))
      continue;
    for (const int threads : {1, 5}) {
      for (const auto& [rows, inputs, outputs] : std::vector<std::array<std::size_t, 3>>{
               {1, 8, 16}, {643, 40, 80}, {7, 2696, 208}, {13, 56, 2704}}) {
        Products(arithmetic, threads, use_onednn).check(rows, inputs, outputs);
      }
    }
  }
}

TEST(NetworkProducts, AreExactThroughOneDnn) { check_shapes(true); }

TEST(NetworkProducts, AreExactOnTheTilesOfEveryTarget) {
  std::ignore = onednn_has_bf16();  // before a narrower target would cap it for good
  for (const std::string& target : available_simd_targets()) {
    SCOPED_TRACE(target);
    select_simd_target(target);
    check_shapes(false);
  }
  select_simd_target(available_simd_targets().at(0));
}

}  // namespace
}  // namespace shakedown::neural
