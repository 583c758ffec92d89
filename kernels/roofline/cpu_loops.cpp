#include "kernels/roofline/cpu_loops.hpp"

#include <hwy/cache_control.h>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/roofline/cpu_loops.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace shakedown::roofline::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::ScalableTag<double> d;

// term_of, on vectors: only they can be stored past the cache.
template <Loop Kind>
HWY_INLINE auto terms_at(const Arrays& arrays, std::size_t at) {
  const auto x = hn::Load(d, arrays.x + at);
  if constexpr (Kind == Loop::copy) return x;
  if constexpr (Kind == Loop::scale) return hn::Mul(hn::Set(d, loop_factor), x);
  if constexpr (Kind == Loop::add) return hn::Add(x, hn::Load(d, arrays.y + at));
  if constexpr (Kind == Loop::triad)
    return hn::MulAdd(hn::Set(d, loop_factor), hn::Load(d, arrays.y + at), x);
  if constexpr (Kind == Loop::dot) return hn::Mul(x, hn::Load(d, arrays.y + at));
}

template <Loop Kind>
void store_terms(const Arrays arrays, bool bypass_cache) {
  if (bypass_cache) {
    for (std::size_t at = 0; at < arrays.elements; at += hn::Lanes(d))
      hn::Stream(terms_at<Kind>(arrays, at), d, arrays.out + at);
    hwy::FlushStream();
  } else {
    for (std::size_t at = 0; at < arrays.elements; at += hn::Lanes(d))
      hn::Store(terms_at<Kind>(arrays, at), d, arrays.out + at);
  }
}

double sum_terms(const Arrays arrays) {
  const std::size_t lanes = hn::Lanes(d);
  auto even = hn::Zero(d);
  auto odd = hn::Zero(d);
  for (std::size_t at = 0; at < arrays.elements; at += 4 * lanes) {
    even = hn::Add(
        even, hn::Add(terms_at<Loop::dot>(arrays, at), terms_at<Loop::dot>(arrays, at + lanes)));
    odd = hn::Add(odd, hn::Add(terms_at<Loop::dot>(arrays, at + 2 * lanes),
                               terms_at<Loop::dot>(arrays, at + 3 * lanes)));
  }
  return hn::GetLane(hn::SumOfLanes(d, hn::Add(even, odd)));
}

double run_loop(Loop loop, Arrays arrays, bool bypass_cache) {
  if (loop == Loop::copy) store_terms<Loop::copy>(arrays, bypass_cache);
  if (loop == Loop::scale) store_terms<Loop::scale>(arrays, bypass_cache);
  if (loop == Loop::add) store_terms<Loop::add>(arrays, bypass_cache);
  if (loop == Loop::triad) store_terms<Loop::triad>(arrays, bypass_cache);
  return loop == Loop::dot ? sum_terms(arrays) : 0;
}

}  // namespace shakedown::roofline::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace shakedown::roofline {

HWY_EXPORT(run_loop);

double run_loop(Loop loop, Arrays arrays, bool bypass_cache) {
  return HWY_DYNAMIC_DISPATCH(run_loop)(loop, arrays, bypass_cache);
}

}  // namespace shakedown::roofline
#endif
