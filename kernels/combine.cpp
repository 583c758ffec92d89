#include "kernels/combine.hpp"

#include "kernels/simd_loop.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/combine.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace shakedown::HWY_NAMESPACE {

template <class Element, Combine How>
struct Combiner {
  using Wide = std::conditional_t<sizeof(Element) == 2, float, Element>;

  static HWY_INLINE Wide of(Wide a, Wide b) {
    if constexpr (How == Combine::max) {
      return larger(a, b);
    } else if constexpr (std::is_integral_v<Wide>) {
      using Unsigned = std::make_unsigned_t<Wide>;
      return static_cast<Wide>(static_cast<Unsigned>(a) + static_cast<Unsigned>(b));
    } else {
      return a + b;
    }
  }

  template <class First, class Out>
  static HWY_INLINE void pair(const First* a, const Element* b, std::size_t count, Out* out) {
    SHAKEDOWN_SIMD_LOOP()
    for (std::size_t i = 0; i < count; ++i) {
      out[i] = static_cast<Out>(of(static_cast<Wide>(a[i]), static_cast<Wide>(b[i])));
    }
  }

  static void all(std::span<const void* const> inputs, std::size_t count, void* out) {
    const auto input = [&](std::size_t i) { return static_cast<const Element*>(inputs[i]); };
    auto* result = static_cast<Element*>(out);
    const std::size_t last = inputs.size() - 1;
    if (last == 1) {
      pair(input(0), input(1), count, result);
      return;
    }
    constexpr std::size_t block = 8192 / sizeof(Wide);  // stays in the first cache
    alignas(64) Wide sums[block];
    for (std::size_t at = 0; at < count; at += block) {
      const std::size_t size = smaller(block, count - at);
      pair(input(0) + at, input(1) + at, size, sums);
      for (std::size_t i = 2; i < last; ++i) pair(sums, input(i) + at, size, sums);
      pair(sums, input(last) + at, size, result + at);
    }
  }
};

void combine(DataType type, Combine how, std::span<const void* const> inputs, std::size_t count,
             void* out) {
  with_type(type, [&]<class Element>(Element) {
    (how == Combine::sum ? Combiner<Element, Combine::sum>::all
                         : Combiner<Element, Combine::max>::all)(inputs, count, out);
  });
}

}  // namespace shakedown::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace shakedown {

HWY_EXPORT(combine);

void combine(DataType type, Combine how, std::span<const void* const> inputs, std::size_t count,
             void* out) {
  HWY_DYNAMIC_DISPATCH(combine)(type, how, inputs, count, out);
}

}  // namespace shakedown
#endif
