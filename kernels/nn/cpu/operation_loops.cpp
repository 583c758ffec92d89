#include <hwy/cache_control.h>

#include "kernels/nn/cpu/loops.hpp"
#include "kernels/simd_loop.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/nn/cpu/operation_loops.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace shakedown::nn::HWY_NAMESPACE {
namespace {

constexpr std::size_t rows_ahead = 12;

HWY_INLINE void fetch_row(Matrix matrix, std::size_t row, std::size_t columns) {
  if (matrix.data == nullptr) return;
  for (std::size_t column = 0; column < columns; column += 16)
    hwy::Prefetch(matrix.floats() + row * matrix.stride + column);
}

// The hardware cannot foresee which rows of a table come next.
template <class Kind>
HWY_INLINE void fetch_for(const Kind& operation, std::size_t row, std::size_t columns) {
  if constexpr (std::is_same_v<Kind, Gather>) {
    fetch_row(operation.from, operation.rows[row], columns);
  } else if constexpr (std::is_same_v<Kind, Concatenate>) {
    fetch_row(operation.from.vectors, operation.from.places[row], columns);
  } else if constexpr (requires { operation.of.rows; }) {
    if (operation.of.rows == nullptr) return;
    for (const Matrix& matrix : {operation.of.weights, operation.of.first, operation.of.second})
      fetch_row(matrix, operation.of.rows[row], columns);
  }
}

template <class Kind, class... Kinds>
constexpr bool is_one_of = (std::is_same_v<Kind, Kinds> || ...);

// By value, so that the compiler knows that its stores do not change the operation.
template <class Element, class Kind>
HWY_NOINLINE void apply_as(const Kind operation, Range rows, std::size_t columns) {
  constexpr bool is_narrow = is_one_of<Kind, Loss, FindOverflow, CrossTerm, SumColumns,
                                       CrossForward, CrossBack, CrossBiasBack>;
  for (std::size_t row = rows.begin; row < rows.end; ++row) {
    if (row + rows_ahead < rows.end) fetch_for(operation, row + rows_ahead, columns);
    const auto own = row_for(operation, row);
    if constexpr (is_narrow || !SHAKEDOWN_VECTOR_TARGET) {
      for (std::size_t column = 0; column < columns; ++column)
        operation.template at<Element>(own, column);
    } else {
#pragma omp simd
      for (std::size_t column = 0; column < columns; ++column)
        operation.template at<Element>(own, column);
    }
  }
}

}  // namespace

void apply_loop(const Operation& operation, DataType operands, Range rows, std::size_t columns) {
  std::visit(
      [&]<class Kind>(const Kind& kind) {
        if constexpr (HWY_TARGET <= HWY_AVX3 || !HWY_ARCH_X86) {
          if (operands == DataType::bfloat16) {
            apply_as<Brain>(kind, rows, columns);
            return;
          }
        }
        apply_as<float>(kind, rows, columns);
      },
      operation);
}

void scatter_loop(const Scatter& given, Range samples, Range slots) {
  const Scatter scatter = given;
  for (std::size_t sample = samples.begin; sample < samples.end; ++sample) {
    for (std::size_t slot = slots.begin; slot < slots.end; ++slot) {
      const std::uint32_t* place = scatter.places + sample * scatter.slots + slot;
      const Matrix from = scatter.from.from(sample, slot * scatter.width);
      if (sample + 4 < samples.end) {
        fetch_row(from, 4, scatter.width);
        fetch_row(scatter.to, place[4 * scatter.slots], scatter.width);
      }
      float* to = scatter.to.floats() + *place * scatter.to.stride;
      const float* added = from.floats();
      SHAKEDOWN_SIMD_LOOP()
      for (std::size_t i = 0; i < scatter.width; ++i) to[i] += added[i];
    }
  }
}

}  // namespace shakedown::nn::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace shakedown::nn {

HWY_EXPORT(apply_loop);
HWY_EXPORT(scatter_loop);

void apply_loop(const Operation& operation, DataType operands, Range rows, std::size_t columns) {
  HWY_DYNAMIC_DISPATCH(apply_loop)(operation, operands, rows, columns);
}

void scatter_loop(const Scatter& scatter, Range samples, Range slots) {
  HWY_DYNAMIC_DISPATCH(scatter_loop)(scatter, samples, slots);
}

}  // namespace shakedown::nn
#endif
