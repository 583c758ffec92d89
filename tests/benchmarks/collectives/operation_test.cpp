#include "benchmarks/collectives/operation.hpp"

#include <gtest/gtest.h>

#include "kernels/combine.hpp"
#include "kernels/simd.hpp"

namespace shakedown::collectives {
namespace {

Operation operation(const char* name, std::int64_t bytes, int ranks) {
  return {{{{"op", name}, {"type", "float"}, {"root", std::int64_t{0}}, {"bytes", bytes}}, {}},
          ranks};
}

TEST(Operation, CountsAsNcclTestsDoes) {
  const auto bus_rate = [](const Operation& one, double seconds) {
    return static_cast<double>(one.bytes()) / seconds / 1e9 * one.bus_factor();
  };
  EXPECT_NEAR(bus_rate(operation("all_reduce", 1 << 30, 8), 5000e-6), 375.81, 0.005);
  for (const char* name : {"all_gather", "reduce_scatter", "alltoall"}) {
    EXPECT_EQ(operation(name, 1 << 30, 8).count(), 33554432);
    EXPECT_NEAR(bus_rate(operation(name, 1 << 30, 8), 172290e-6), 5.45, 0.005);
    EXPECT_EQ(operation(name, 1024, 3).bytes(), 3 * 336);
    EXPECT_EQ(operation(name, 64, 8).bytes(), 0);
    EXPECT_EQ(operation(name, 64, 1).bus_factor(), 0);
  }
  for (const char* name : {"broadcast", "reduce", "sendrecv"}) {
    EXPECT_NEAR(bus_rate(operation(name, 1 << 30, 8), 5000e-6), 214.75, 0.005);
  }
}

TEST(Combine, RoundsBfloat16OnceAndToEvenOnEveryTarget) {
  const std::vector big(100, Bfloat16(256));
  const std::vector one(100, Bfloat16(1));
  std::vector<Bfloat16> sums(100);
  for (const std::string& target : available_simd_targets()) {
    select_simd_target(target);
    std::vector<const void*> inputs{big.data()};
    for (const float expected : {256.F, 258.F, 260.F}) {
      inputs.push_back(one.data());
      combine(DataType::bfloat16, Combine::sum, inputs, sums.size(), sums.data());
      for (const float sum : sums) ASSERT_EQ(sum, expected) << target;
    }
  }
}

}  // namespace
}  // namespace shakedown::collectives
