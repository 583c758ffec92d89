// C = A B or C += A B, on row-major matrices, for any back end.
#pragma once

#include <tuple>

#include "kernels/data_type.hpp"
#include "kernels/handle.hpp"

namespace shakedown {

// Of the multiplications. Below fp32, sums are still kept in fp32.
enum class Arithmetic : std::uint8_t { fp64, fp32, tf32, bf16, fp16 };

constexpr DataType operand_type(Arithmetic arithmetic) {
  constexpr DataType types[] = {DataType::float64, DataType::float32, DataType::float32,
                                DataType::bfloat16, DataType::float16};
  return types[static_cast<std::size_t>(arithmetic)];
}

struct MatrixProduct {
  struct Operand {
    const void* data = nullptr;
    std::size_t stride = 0;   // elements from one stored row to the next
    bool transposed = false;  // its rows are stored as columns
  };

  Arithmetic arithmetic = Arithmetic::fp32;
  std::size_t rows = 0;
  std::size_t columns = 0;
  std::size_t inner = 0;
  Operand a;  // rows x inner
  Operand b;  // inner x columns
  void* c = nullptr;
  std::size_t c_stride = 0;
  DataType c_type = DataType::float32;  // that of the operands, or float32 if they have 16 bits
  bool accumulate = false;

  // All but the addresses.
  [[nodiscard]] auto shape() const {
    return std::tuple(arithmetic, rows, columns, inner, a.stride, a.transposed, b.stride,
                      b.transposed, c_stride, c_type, accumulate);
  }
};

class Multiplier : public Handle {
 public:
  // The first call with a shape chooses its algorithm.
  virtual void multiply(const MatrixProduct& product) = 0;
};

}  // namespace shakedown
