#include "kernels/random_bytes.hpp"

#include "kernels/random.hpp"
#include "kernels/simd_loop.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/random_bytes.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace shakedown::HWY_NAMESPACE {

void fill_random(std::uint64_t key, char* bytes, std::size_t count) {
  const std::size_t words = count / 8;
  SHAKEDOWN_SIMD_LOOP()
  for (std::size_t i = 0; i < words; ++i) {
    using Word [[gnu::aligned(1), gnu::may_alias]] = std::uint64_t;
    reinterpret_cast<Word*>(bytes)[i] = random_bits(key, i);
  }
  const std::uint64_t last = random_bits(key, words);
  std::memcpy(bytes + 8 * words, &last, count % 8);
}

}  // namespace shakedown::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace shakedown {

HWY_EXPORT(fill_random);

void fill_random(std::uint64_t key, std::span<char> bytes) {
  HWY_DYNAMIC_DISPATCH(fill_random)(key, bytes.data(), bytes.size());
}

}  // namespace shakedown
#endif
