// A view of rows in a back end's memory, and the types that networks compute in.
#pragma once

#ifdef __CUDACC__
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#endif

#include "kernels/data_type.hpp"

namespace shakedown::nn {

#ifdef __CUDACC__
using Half = __half;
using Brain = __nv_bfloat16;
#else
using Half = _Float16;

// bf16, for vector loops: rounding ties away from zero takes a third of the instructions of
// rounding them to even. The NaNs that a CPU makes stay NaNs.
class Brain {
 public:
  SHAKEDOWN_PORTABLE explicit Brain(float value)
      : bits_(
            static_cast<std::uint16_t>((reinterpret_bits<std::uint32_t>(value) + 0x8000U) >> 16)) {}
  SHAKEDOWN_PORTABLE explicit operator float() const {
    return reinterpret_bits<float>(static_cast<std::uint32_t>(bits_) << 16);
  }

 private:
  std::uint16_t bits_;
};
#endif

// Layers are padded with units of zero weight, which stay so, to multiples of these. That suits
// both vector registers and tensor cores.
constexpr std::size_t output_multiple = 16;
constexpr std::size_t input_multiple = 8;

// A matrix holds fp32 values, or "operands": those of the type that the products take.
struct Matrix {
  void* data = nullptr;
  std::size_t stride = 0;  // elements; 0 repeats one row
  DataType type = DataType::float32;

  // Read only, from what a batch has brought.
  static Matrix of(const float* values, std::size_t stride) {
    return {const_cast<float*>(values), stride};
  }

  [[nodiscard]] Matrix from(std::size_t row, std::size_t column = 0) const {
    if (data == nullptr) return *this;
    return {static_cast<char*>(data) + (row * stride + column) * size_of(type), stride, type};
  }
  [[nodiscard]] Matrix with_stride(std::size_t elements) const { return {data, elements, type}; }
  [[nodiscard]] float* floats() const { return static_cast<float*>(data); }

  template <class Element = float>
  [[nodiscard]] SHAKEDOWN_PORTABLE float get(std::size_t row, std::size_t column) const {
    return static_cast<float>(static_cast<const Element*>(data)[row * stride + column]);
  }
  template <class Element = float>
  SHAKEDOWN_PORTABLE void set(std::size_t row, std::size_t column, float value) const {
    static_cast<Element*>(data)[row * stride + column] = static_cast<Element>(value);
  }
};

}  // namespace shakedown::nn
