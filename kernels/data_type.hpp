// The types of the elements in buffers that are exchanged or multiplied.
#pragma once

#include <cstddef>

#include "kernels/portable.hpp"

namespace shakedown {

enum class DataType : std::uint8_t { int8, int32, int64, bfloat16, float16, float32, float64 };

constexpr std::size_t size_of(DataType type) {
  constexpr std::size_t sizes[] = {1, 4, 8, 2, 2, 4, 8};
  return sizes[static_cast<std::size_t>(type)];
}

// Libraries differ on whether they round or truncate, so the conversion is our own: to nearest
// even.
class Bfloat16 {
 public:
  Bfloat16() = default;
  SHAKEDOWN_PORTABLE explicit Bfloat16(float value) {
    const auto bits = reinterpret_bits<std::uint32_t>(value);
    const std::uint32_t rounded = bits + 0x7FFFU + (bits >> 16 & 1U);
    bits_ = static_cast<std::uint16_t>((value == value ? rounded : 0x7FC00000U) >> 16);
  }
  SHAKEDOWN_PORTABLE operator float() const {
    return reinterpret_bits<float>(static_cast<std::uint32_t>(bits_) << 16);
  }

 private:
  std::uint16_t bits_;
};

#ifndef __CUDACC__
// Calls visit(T{}) with the host's type for `type`.
template <class Visit>
decltype(auto) with_type(DataType type, const Visit& visit) {
  if (type == DataType::int8) return visit(std::int8_t{});
  if (type == DataType::int32) return visit(std::int32_t{});
  if (type == DataType::int64) return visit(std::int64_t{});
  if (type == DataType::bfloat16) return visit(Bfloat16{});
  if (type == DataType::float16) return visit(_Float16{});
  if (type == DataType::float32) return visit(float{});
  return visit(double{});
}

// Any number as any element type. The 16-bit types convert only from float.
template <class Element, class Number>
SHAKEDOWN_PORTABLE Element element_of(Number value) {
  if constexpr (sizeof(Element) == 2) {
    return static_cast<Element>(static_cast<float>(value));
  } else {
    return static_cast<Element>(value);
  }
}
#endif

}  // namespace shakedown
