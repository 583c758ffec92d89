#include "kernels/blas/plain_product.hpp"

#include <array>

#include "kernels/parallel.hpp"

namespace shakedown {
namespace {

template <class In, class Out>
void multiply_as(const MatrixProduct& product, int threads) {
  using Sum = std::conditional_t<sizeof(In) == 8, double, float>;
  const auto at = [](MatrixProduct::Operand from, std::size_t row, std::size_t column) {
    if (from.transposed) std::swap(row, column);
    return static_cast<Sum>(static_cast<const In*>(from.data)[row * from.stride + column]);
  };
  parallel_tasks(threads, product.rows, [&](std::size_t row, int) {
    constexpr std::size_t together = 8;  // sums, so that one need not wait for the last addition
    for (std::size_t first = 0; first < product.columns; first += together) {
      std::array<Sum, together> sums{};
      for (std::size_t k = 0; k < product.inner; ++k) {
#pragma GCC unroll 8
        for (std::size_t i = 0; i < together; ++i) {
          sums[i] +=
              at(product.a, row, k) * at(product.b, k, smaller(first + i, product.columns - 1));
        }
      }
      Out* out = static_cast<Out*>(product.c) + row * product.c_stride + first;
      for (std::size_t i = 0; i < smaller(together, product.columns - first); ++i) {
        out[i] = element_of<Out>(sums[i] + (product.accumulate ? static_cast<Sum>(out[i]) : 0));
      }
    }
  });
}

}  // namespace

void multiply_plainly(const MatrixProduct& product, int threads) {
  with_type(operand_type(product.arithmetic), [&]<class In>(In) {
    if constexpr (sizeof(In) == 2) {
      (product.c_type == DataType::float32 ? multiply_as<In, float> : multiply_as<In, In>)(product,
                                                                                           threads);
    } else if constexpr (std::is_floating_point_v<In>) {
      multiply_as<In, In>(product, threads);
    }
  });
}

}  // namespace shakedown
