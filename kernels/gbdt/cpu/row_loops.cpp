#include "kernels/gbdt/cpu/row_loops.hpp"

#include "kernels/simd_loop.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/gbdt/cpu/row_loops.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace shakedown::gbdt::cpu::HWY_NAMESPACE {

// The objective is a template argument so that the loops have no branch.
template <Objective Kind>
struct Loops {
  static std::array<std::int32_t, 2> bounds(RowRange rows) {
    const float* margins = rows.margins;
    const float* labels = rows.labels;
    std::int32_t g = 0;
    std::int32_t h = 0;
    SHAKEDOWN_SIMD_LOOP(reduction(max : g, h))
    for (std::size_t row = rows.begin; row < rows.end; ++row) {
      g = larger(g, bound_of(gradient_of(Kind, margins[row], labels[row]).g));
      h = larger(h, bound_of(gradient_of(Kind, margins[row], labels[row]).h));
    }
    return {g, h};
  }

  static void quantise_all(RowRange rows, Scales scales, std::uint32_t round, RowGradient* list) {
    const float* margins = rows.margins;
    const float* labels = rows.labels;
    SHAKEDOWN_SIMD_LOOP()
    for (std::size_t row = rows.begin; row < rows.end; ++row) {
      list[row].row = static_cast<std::uint32_t>(row);
      list[row].word = quantise(gradient_of(Kind, margins[row], labels[row]), scales, round);
    }
  }

  static std::int32_t largest_loss(RowRange rows) {
    const float* margins = rows.margins;
    const float* labels = rows.labels;
    std::int32_t bound = 0;
    SHAKEDOWN_SIMD_LOOP(reduction(max : bound))
    for (std::size_t row = rows.begin; row < rows.end; ++row) {
      bound = larger(bound, bound_of(loss_of(Kind, margins[row], labels[row])));
    }
    return bound;
  }

  static std::int64_t total_loss(RowRange rows, double scale) {
    const float* margins = rows.margins;
    const float* labels = rows.labels;
    std::int64_t sum = 0;
    SHAKEDOWN_SIMD_LOOP(reduction(+ : sum))
    for (std::size_t row = rows.begin; row < rows.end; ++row) {
      sum += summation_term(loss_of(Kind, margins[row], labels[row]), scale);
    }
    return sum;
  }
};

using Logistic = Loops<Objective::logistic>;
using Squared = Loops<Objective::squared>;

std::array<std::int32_t, 2> gradient_bounds(RowRange rows) {
  return rows.objective == Objective::logistic ? Logistic::bounds(rows) : Squared::bounds(rows);
}

void quantise_gradients(RowRange rows, Scales scales, std::uint32_t round, RowGradient* list) {
  const bool logistic = rows.objective == Objective::logistic;
  (logistic ? Logistic::quantise_all : Squared::quantise_all)(rows, scales, round, list);
}

std::int32_t loss_bound(RowRange rows) {
  const bool logistic = rows.objective == Objective::logistic;
  return logistic ? Logistic::largest_loss(rows) : Squared::largest_loss(rows);
}

std::int64_t loss_sum(RowRange rows, double scale) {
  const bool logistic = rows.objective == Objective::logistic;
  return logistic ? Logistic::total_loss(rows, scale) : Squared::total_loss(rows, scale);
}

}  // namespace shakedown::gbdt::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace shakedown::gbdt::cpu {

HWY_EXPORT(gradient_bounds);
HWY_EXPORT(quantise_gradients);
HWY_EXPORT(loss_bound);
HWY_EXPORT(loss_sum);

std::array<std::int32_t, 2> gradient_bounds(RowRange rows) {
  return HWY_DYNAMIC_DISPATCH(gradient_bounds)(rows);
}

void quantise_gradients(RowRange rows, Scales scales, std::uint32_t round, RowGradient* list) {
  HWY_DYNAMIC_DISPATCH(quantise_gradients)(rows, scales, round, list);
}

std::int32_t loss_bound(RowRange rows) { return HWY_DYNAMIC_DISPATCH(loss_bound)(rows); }

std::int64_t loss_sum(RowRange rows, double scale) {
  return HWY_DYNAMIC_DISPATCH(loss_sum)(rows, scale);
}

}  // namespace shakedown::gbdt::cpu
#endif
