#include "kernels/combine.hpp"

#include <hwy/cache_control.h>

#include "kernels/simd_loop.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/combine.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace shakedown::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

constexpr std::size_t line = 64;
constexpr hn::CappedTag<std::uint32_t, line / 4> words;

bool starts_line(const void* address) {
  return reinterpret_cast<std::uintptr_t>(address) % line == 0;
}

HWY_INLINE void copy_line(const void* from, void* to, bool bypass_cache) {
#pragma GCC unroll 4
  for (std::size_t i = 0; i < line / 4; i += hn::Lanes(words)) {
    const auto value = hn::LoadU(words, static_cast<const std::uint32_t*>(from) + i);
    auto* place = static_cast<std::uint32_t*>(to) + i;
    bypass_cache ? hn::Stream(value, words, place) : hn::StoreU(value, words, place);
  }
}

void hand_over(const char* in, char* box, std::size_t bytes, char* out, bool bypass_cache) {
  bypass_cache &= starts_line(out);
  std::size_t at = 0;
  for (; at + line <= bytes; at += line) {
    copy_line(box + at, out + at, bypass_cache);
    copy_line(in + at, box + at, false);
  }
  std::memcpy(out + at, box + at, bytes - at);
  std::memcpy(box + at, in + at, bytes - at);
  hwy::FlushStream();
}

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

  static void both_ways(const Element* own, Element* theirs, std::size_t count, Element* out,
                        bool bypass_cache) {
    bypass_cache &= starts_line(out);
    constexpr std::size_t step = line / sizeof(Element);
    std::size_t at = 0;
    for (; at + step <= count; at += step) {
      pair(own + at, theirs + at, step, theirs + at);
      copy_line(theirs + at, out + at, bypass_cache);
    }
    pair(own + at, theirs + at, count - at, theirs + at);
    std::memcpy(out + at, theirs + at, (count - at) * sizeof(Element));
    hwy::FlushStream();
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

void combine_both_ways(DataType type, Combine how, const void* own, void* theirs, std::size_t bytes,
                       void* out, bool bypass_cache) {
  with_type(type, [&]<class Element>(Element) {
    (how == Combine::sum ? Combiner<Element, Combine::sum>::both_ways
                         : Combiner<Element, Combine::max>::both_ways)(
        static_cast<const Element*>(own), static_cast<Element*>(theirs), bytes / sizeof(Element),
        static_cast<Element*>(out), bypass_cache);
  });
}

}  // namespace shakedown::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace shakedown {

HWY_EXPORT(combine);
HWY_EXPORT(combine_both_ways);
HWY_EXPORT(hand_over);

void combine_both_ways(DataType type, Combine how, const void* own, void* theirs, std::size_t bytes,
                       void* out, bool bypass_cache) {
  HWY_DYNAMIC_DISPATCH(combine_both_ways)(type, how, own, theirs, bytes, out, bypass_cache);
}

void hand_over(const void* in, void* box, std::size_t bytes, void* out, bool bypass_cache) {
  HWY_DYNAMIC_DISPATCH(hand_over)(static_cast<const char*>(in), static_cast<char*>(box), bytes,
                                  static_cast<char*>(out), bypass_cache);
}

void combine(DataType type, Combine how, std::span<const void* const> inputs, std::size_t count,
             void* out) {
  HWY_DYNAMIC_DISPATCH(combine)(type, how, inputs, count, out);
}

}  // namespace shakedown
#endif
