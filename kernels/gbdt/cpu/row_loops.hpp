// The formulas that apply to each row alone, vectorised. Each call is one thread's share.
#pragma once

#include <array>
#include <span>

#include "kernels/gbdt/math.hpp"

namespace shakedown::gbdt::cpu {

struct RowRange {
  Objective objective;
  const float* margins;
  const float* labels;
  std::size_t begin;
  std::size_t end;
};

std::array<std::int32_t, 2> gradient_bounds(RowRange rows);
void quantise_gradients(RowRange rows, Scales scales, std::uint32_t round, RowGradient* list);
std::int32_t loss_bound(RowRange rows);
std::int64_t loss_sum(RowRange rows, double scale);

}  // namespace shakedown::gbdt::cpu
