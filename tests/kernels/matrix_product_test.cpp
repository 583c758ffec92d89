// Every multiplier, with every layout, on whole numbers that all arithmetics hold exactly.
#include <gmock/gmock.h>

#include "benchmarks/roofline/square_product.hpp"
#include "kernels/blas/cpu_multipliers.hpp"
#include "kernels/blas/plain_product.hpp"
#include "kernels/random.hpp"
#include "kernels/simd.hpp"
#include "tests/support/test_gpu.hpp"

namespace shakedown {
namespace {

using device::Workspace;

constexpr std::size_t rows = 13;
constexpr std::size_t columns = 21;
constexpr std::size_t inner = 9;
constexpr std::size_t stride = 24;
constexpr std::array all_arithmetics{Arithmetic::fp64, Arithmetic::fp32, Arithmetic::tf32,
                                     Arithmetic::bf16, Arithmetic::fp16};

int entry(std::uint64_t matrix, std::size_t row, std::size_t column) {
  return static_cast<int>(random_bits(matrix, row * stride + column) % 7) - 3;
}

std::vector<char> stored(DataType type,
                         const std::function<int(std::size_t, std::size_t)>& value_at) {
  std::vector<char> bytes(stride * stride * size_of(type));
  with_type(type, [&]<class Element>(Element) {
    for (std::size_t i = 0; i < stride * stride; ++i) {
      reinterpret_cast<Element*>(bytes.data())[i] =
          element_of<Element>(value_at(i / stride, i % stride));
    }
  });
  return bytes;
}

void expect_product(Workspace& space, Multiplier& multiplier, Arithmetic arithmetic, unsigned way) {
  const bool a_turned = (way & 1U) != 0;
  const bool b_turned = (way & 2U) != 0;
  const bool accumulate = (way & 4U) != 0;
  const DataType type = operand_type(arithmetic);
  const DataType c_type = size_of(type) == 2 && (way & 8U) != 0 ? DataType::float32 : type;
  std::vector<std::shared_ptr<void>> held;
  // Off the allocator's alignment, as a slice of a larger matrix would be.
  const auto place = [&](std::uint64_t matrix, DataType as, bool turned) {
    const auto bytes = stored(as, [&](std::size_t i, std::size_t j) {
      return turned ? entry(matrix, j, i) : entry(matrix, i, j);
    });
    char* start =
        static_cast<char*>(held.emplace_back(space.allocate(bytes.size() + 16)).get()) + 16;
    space.copy(start, bytes.data(), bytes.size());
    return start;
  };
  const MatrixProduct product{arithmetic,
                              rows,
                              columns,
                              inner,
                              {place(1, type, a_turned), stride, a_turned},
                              {place(2, type, b_turned), stride, b_turned},
                              place(3, c_type, false),
                              stride,
                              c_type,
                              accumulate};
  multiplier.multiply(product);

  std::vector<char> got(stride * stride * size_of(c_type));
  space.copy(got.data(), product.c, got.size());
  with_type(c_type, [&]<class Element>(Element) {
    for (std::size_t i = 0; i < stride * stride; ++i) {
      const bool is_inside = i / stride < rows && i % stride < columns;
      int sum = accumulate || !is_inside ? entry(3, i / stride, i % stride) : 0;
      for (std::size_t k = 0; k < inner && is_inside; ++k)
        sum += entry(1, i / stride, k) * entry(2, k, i % stride);
      ASSERT_EQ(static_cast<double>(reinterpret_cast<Element*>(got.data())[i]), sum)
          << "way " << way << ", entry " << i;
    }
  });
}

TEST(MatrixProduct, IsRightInEveryCpuLibrary) {
  Workspace space(nullptr, 1);
  for (const std::string& target : {available_simd_targets()[0], std::string("scalar")}) {
    select_simd_target(target);
    EXPECT_FALSE(cpu_multipliers(Arithmetic::fp32, 2).empty());
    for (const Arithmetic arithmetic : all_arithmetics) {
      for (const MatrixLibrary& library : cpu_multipliers(arithmetic, 2)) {
        SCOPED_TRACE(library.description);
        for (unsigned way = 0; way < 16; ++way)
          expect_product(space, *library.multiplier, arithmetic, way);
      }
    }
  }
}

TEST(MatrixProduct, IsRightOnTheGpu) {
  SHAKEDOWN_REQUIRE_GPU();
  Workspace space(&test_gpu(), 1);
  const auto multiplier = device::blas_module().make_multiplier(test_gpu(), *space.stream());
  for (const Arithmetic arithmetic : all_arithmetics) {
    for (unsigned way = 0; way < 16; ++way) expect_product(space, *multiplier, arithmetic, way);
  }
}

TEST(MatrixProduct, TheRooflinesCheckCatchesNoWorkAndLesserArithmetic) {
  Workspace space(nullptr, 1);
  constexpr std::size_t size = 256;
  roofline::SquareProduct square(space, Arithmetic::fp32, size, 1, 1);
  multiply_plainly(square.product(), 1);
  EXPECT_TRUE(square.check());
  EXPECT_FALSE(square.check());

  MatrixProduct coarse = square.product();
  const auto* exact = static_cast<const std::uint32_t*>(coarse.a.data);
  std::vector<std::uint32_t> as_tf32(exact, exact + size * size);
  for (std::uint32_t& bits : as_tf32) bits = (bits + 0x1000U) & ~0x1FFFU;
  coarse.a.data = as_tf32.data();
  multiply_plainly(coarse, 1);
  EXPECT_FALSE(square.check());
}

}  // namespace
}  // namespace shakedown
