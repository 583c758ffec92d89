#include "kernels/word2vec/cpu/row_loops.hpp"

#include <algorithm>

#include "kernels/simd_loop.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/word2vec/cpu/row_loops.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace shakedown::word2vec::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

float row_product(const float* a, const float* b, std::size_t count) {
  const hn::CappedTag<float, 16> d;
  auto sums = hn::Zero(d);
  for (std::size_t i = 0; i < count; i += hn::Lanes(d))
    sums = hn::MulAdd(hn::LoadU(d, a + i), hn::LoadU(d, b + i), sums);
  return hn::GetLane(hn::SumOfLanes(d, sums));
}

void sum_rows(const float* rows, std::size_t count, std::size_t stride, float* sum) {
  std::fill_n(sum, stride, 0);
  for (const float* row = rows; row != rows + count * stride; row += stride) {
    SHAKEDOWN_SIMD_LOOP()
    for (std::size_t i = 0; i < stride; ++i) sum[i] += row[i];
  }
}

void share_row_change(MergedRow row, Direction stiff, float* own, float* seen, float* shared) {
  const float* direction = stiff.values.data();
  const std::size_t stride = stiff.values.size();
  SHAKEDOWN_SIMD_LOOP()
  for (std::size_t i = 0; i < stride; ++i) own[i] -= seen[i];
  const float overlap = overlap_of(row_product(own, direction, stride), stiff.squared_length);
  SHAKEDOWN_SIMD_LOOP()
  for (std::size_t i = 0; i < stride; ++i)
    own[i] = seen[i] = shared[i] += merged_change(row, own[i], direction[i], overlap);
}

void apply_row_changes(MergedRow row, Direction stiff, const float* summed, const float* own,
                       float* agreed, float* current) {
  const float* direction = stiff.values.data();
  const std::size_t stride = stiff.values.size();
  const float overlap = overlap_of(row_product(summed, direction, stride), stiff.squared_length);
  SHAKEDOWN_SIMD_LOOP()
  for (std::size_t i = 0; i < stride; ++i) {
    const float change = merged_change(row, summed[i], direction[i], overlap);
    agreed[i] += change;
    current[i] += change - own[i];
  }
}

}  // namespace shakedown::word2vec::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace shakedown::word2vec::cpu {

HWY_EXPORT(row_product);
HWY_EXPORT(sum_rows);
HWY_EXPORT(share_row_change);
HWY_EXPORT(apply_row_changes);

float product_of(const float* a, const float* b, std::size_t count) {
  return HWY_DYNAMIC_DISPATCH(row_product)(a, b, count);
}

Direction find_direction(const float* rows, std::size_t count, std::size_t stride, float* room) {
  HWY_DYNAMIC_DISPATCH(sum_rows)(rows, count, stride, room);
  return {{room, stride}, product_of(room, room, stride)};
}

void share_change(const MergedRow& row, Direction stiff, float* own, float* seen, float* shared) {
  HWY_DYNAMIC_DISPATCH(share_row_change)(row, stiff, own, seen, shared);
}

void apply_changes(const MergedRow& row, Direction stiff, const float* summed, const float* own,
                   float* agreed, float* current) {
  HWY_DYNAMIC_DISPATCH(apply_row_changes)(row, stiff, summed, own, agreed, current);
}

}  // namespace shakedown::word2vec::cpu
#endif
