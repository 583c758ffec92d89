#include "benchmarks/roofline/square_product.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <span>

#include "kernels/parallel.hpp"
#include "kernels/random.hpp"

namespace shakedown::roofline {
namespace {

// Rounding operands and the result costs in proportion to the size of a sum of `terms` products of
// numbers within 1, and rounding partial sums in proportion to their number.
double tolerance(Arithmetic arithmetic, std::size_t terms) {
  constexpr std::array operand_steps{0x1p-53, 0x1p-24, 0x1p-10, 0x1p-8, 0x1p-10};
  const double sum_step = arithmetic == Arithmetic::fp64 ? 0x1p-52 : 0x1p-24;
  const auto count = static_cast<double>(terms);
  return 4 * (operand_steps.at(static_cast<std::size_t>(arithmetic)) * std::sqrt(count) +
              sum_step * count);
}

}  // namespace

SquareProduct::SquareProduct(device::Workspace& space, Arithmetic arithmetic, std::size_t size,
                             std::uint64_t seed, int threads)
    : space_(space), threads_(threads) {
  const DataType type = operand_type(arithmetic);
  for (Matrix* matrix : {&a_, &b_, &c_}) {
    matrix->on_host = HostArray<char>(size * size * size_of(type), threads);
    if (space.stream() != nullptr) matrix->on_device = space.allocate(matrix->on_host.size());
    seed = hash_combine(seed, 1);
    // Zeros would take less power, and so run at a higher clock.
    with_type(type, [&]<class Element>(Element) {
      auto* values = reinterpret_cast<Element*>(matrix->on_host.data());
      parallel_ranges(
          threads, matrix == &c_ ? 0 : size * size, 1 << 16,
          [&](std::size_t begin, std::size_t end, int) {
            for (std::size_t i = begin; i < end; ++i) {
              values[i] = element_of<Element>(
                  static_cast<double>(static_cast<std::int64_t>(random_bits(seed, i))) * 0x1p-63);
            }
          });
    });
    upload(*matrix);
  }
  // As in a linear layer, both operands run along the inner dimension. Tensor units prefer that.
  product_ = {arithmetic, size, size, size, {a_.used(), size, false}, {b_.used(), size, true},
              c_.used(),  size, type, false};
}

void SquareProduct::upload(Matrix& matrix) {
  if (matrix.on_device)
    space_.copy(matrix.on_device.get(), matrix.on_host.data(), matrix.on_host.size());
}

bool SquareProduct::check() {
  if (c_.on_device) space_.copy(c_.on_host.data(), c_.on_device.get(), c_.on_host.size());
  const std::size_t size = product_.rows;
  std::atomic<bool> is_right = true;
  with_type(product_.c_type, [&]<class Element>(Element) {
    const auto at = [&](const Matrix& matrix, std::size_t row, std::size_t column) {
      return static_cast<double>(
          reinterpret_cast<const Element*>(matrix.on_host.data())[row * size + column]);
    };
    parallel_tasks(threads_, size, [&](std::size_t row, int) {
      constexpr std::size_t prime = 1000003;  // so the columns are a permutation of the rows
      const std::size_t column = (row * prime + 1) % size;
      double sum = 0;
      for (std::size_t k = 0; k < size; ++k) sum += at(a_, row, k) * at(b_, column, k);
      if (!(std::abs(at(c_, row, column) - sum) <= tolerance(product_.arithmetic, size)))
        is_right = false;
    });
  });
  std::ranges::fill(c_.on_host.span(), 0);
  upload(c_);
  return is_right;
}

}  // namespace shakedown::roofline
