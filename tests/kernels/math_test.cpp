#include "kernels/gbdt/math.hpp"

#include <gtest/gtest.h>

#include <cmath>

#include "kernels/gbdt/ops.hpp"
#include "kernels/parallel.hpp"
#include "kernels/random.hpp"

namespace shakedown::gbdt {
namespace {

TEST(Elementary, AgreesWithLibmToAFewUlps) {
  for (int step = -3900; step <= 3900; ++step) {
    const float x = static_cast<float>(step) / 100;
    const double exact = x;
    EXPECT_NEAR(sigmoid(x) * (1 + std::exp(-exact)), 1, 4e-7) << x;
    EXPECT_NEAR(logistic_loss(x, 1) / std::log1p(std::exp(-exact)), 1, 5e-7) << x;
    const float positive = std::exp(x);
    EXPECT_NEAR(logarithm(positive), std::log(static_cast<double>(positive)),
                2e-7 * (1 + std::abs(x)));
  }
  EXPECT_TRUE(std::isnan(logistic_loss(NAN, 1)));
}

TEST(Random, IsSplitMix64WithTheRightMoments) {
  EXPECT_EQ(random_bits(0, 0), 0xE220A8397B1DCDAFULL);
  double sum = 0;
  double squares = 0;
  constexpr int count = 200'000;
  for (std::uint64_t i = 0; i < count; ++i) {
    const double value = normal(random_bits(7, i));
    sum += value;
    squares += value * value;
  }
  EXPECT_NEAR(sum / count, 0, 0.01);
  EXPECT_NEAR(squares / count, 1, 0.01);
}

TEST(Gradients, AreTheDerivativesOfTheLoss) {
  for (const float label : {0.F, 1.F}) {
    for (const float margin : {-3.F, -0.5F, 0.F, 2.F}) {
      const auto slope = [&](auto of) { return (of(margin + 0.01F) - of(margin - 0.01F)) / 0.02F; };
      const auto at = [&](float x) { return gradient_of(Objective::logistic, x, label); };
      EXPECT_NEAR(at(margin).g, slope([&](float x) { return logistic_loss(x, label); }), 1e-4);
      EXPECT_NEAR(at(margin).h, slope([&](float x) { return at(x).g; }), 1e-4);
    }
  }
}

TEST(Quantising, NeverOverflowsAtTheBound) {
  for (const float most : {1e-30F, 0.24999999F, 0.25F, 0.99999994F, 0.999F, 0.998F, 1.F, 3e18F}) {
    const std::array<std::int64_t, 2> bounds{bound_of(most), bound_of(most)};
    const Scales scales = scales_of(bounds.data());
    for (std::uint32_t round = 0; round < 1000; ++round) {
      for (const float g : {most, -most}) {
        const std::uint32_t word = quantise({g, most}, scales, round);
        ASSERT_NEAR(quantised_g(word), g * scales.g, 1.01);
        ASSERT_NEAR(quantised_h(word), most * scales.h, 1.01);
      }
    }
    EXPECT_GT(most * scales.g, 16000);
  }
}

TEST(Quantising, KeepsSmallGradientsOnAverage) {
  double sum = 0;
  for (std::uint32_t round = 0; round < 100'000; ++round) {
    sum += quantised_g(quantise({-0.125F, 1}, {1, 1}, round));
  }
  EXPECT_NEAR(sum / 100'000, -0.125, 0.005);
}

TEST(Splits, FollowXGBoostsRules) {
  const Rules rules;
  const Sums total{2, 5};
  EXPECT_DOUBLE_EQ(candidate_of({}, {-4, 3}, total, rules).score, 16.0 / 4 + 36.0 / 3);
  EXPECT_LT(candidate_of({}, {-4, 0.5}, total, rules).score, 0);
  EXPECT_FLOAT_EQ(leaf_value({-4, 3}, rules), 0.1F);
  const auto tied = [](Split split) { return Candidate{1, {}, split}; };
  EXPECT_TRUE(is_better(tied({0, 9, true}), tied({1, 1, false})));
  EXPECT_TRUE(is_better(tied({0, 9, false}), tied({0, 9, true})));
  EXPECT_TRUE(is_better(tied({0, 9, true}), tied({0, 8, true})));
}

TEST(Batching, StaysWithinItsBudget) {
  for (const std::size_t codes : {100UL, 6400UL, 2'560'000UL}) {
    for (int depth = 1; depth <= 16; ++depth) {
      constexpr std::size_t budget = 128 << 20;
      EXPECT_LE(batching_within(budget, depth, codes, 1024).bytes(depth, codes), budget);
    }
  }
}

TEST(Parallel, AWorkersExceptionReachesTheCaller) {
  const auto fail = [](std::size_t task, int) {
    if (task == 77) throw std::logic_error("task");
  };
  EXPECT_THROW(parallel_tasks(3, 100, fail), std::logic_error);
}

}  // namespace
}  // namespace shakedown::gbdt
