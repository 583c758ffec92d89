#include "benchmarks/lstm/stack.hpp"

#include <gmock/gmock.h>

#include <numeric>

#include "tests/support/networks.hpp"

namespace shakedown::lstm {
namespace {

class LstmStack : public neural::NetworkTest {};

// From PyTorch in fp64, for the loss |h|^2 / 2 of the last output h. A head whose weights are h
// itself, and whose error is 1, gives the cells the same gradient.
TEST_P(LstmStack, GivesTheGoldenVector) {
  const auto network = make_stack(arena(), {1, 2, 2, 3}, 1, false);
  neural::DenseWeights& dense = network->dense();
  const std::vector<neural::Tensor>& tensors = dense.tensors();
  std::vector<float> weights(dense.offset(dense.layers()));
  float angle = 0;
  for (const neural::Tensor& tensor : std::span(tensors).first(4)) {
    for (std::size_t i = 0; i < tensor.size(); ++i)
      weights[dense.place_of(tensor, i)] = 0.5F * std::sin(++angle);
  }
  const std::vector last_output{0.016633659F, 0.162772489F};
  for (std::size_t i = 0; i < 2; ++i) weights[dense.place_of(tensors[4], i)] = last_output[i];
  dense.upload(site().ops, weights);
  constexpr float loss = 0.013385781F;
  Batch batch;
  for (const float at : {1.F, 2.F, 3.F, 4.F, 5.F, 6.F}) batch.inputs.push_back(std::cos(at));
  batch.labels = {2 * loss - 1};
  take(*network, batch);

  EXPECT_NEAR(run(*network, 0.5F)[0] / 2, loss, 2e-8);
  const std::vector<float> gradient = gradient_of(*network);
  const auto of = [&](const neural::Tensor& tensor) {
    std::vector<float> own(tensor.size());
    for (std::size_t i = 0; i < own.size(); ++i) own[i] = gradient[dense.place_of(tensor, i)];
    return own;
  };
  const auto norm = [](const std::vector<float>& values) {
    return std::sqrt(std::inner_product(values.begin(), values.end(), values.begin(), 0.0));
  };
  const auto near = testing::FloatNear(1e-7F);
  EXPECT_THAT(of(tensors[4]), testing::Pointwise(near, last_output));
  EXPECT_THAT(of(tensors[2]),
              testing::Pointwise(near, {0.000430089F, 0.013856872F, 0.000664818F, 0.010248378F,
                                        0.013373551F, 0.035758445F, 0.000377835F, 0.014546306F}));
  EXPECT_EQ(of(tensors[3]), of(tensors[2]));
  EXPECT_NEAR(norm(of(tensors[0])), 0.027073596, 1e-7);
  EXPECT_NEAR(norm(of(tensors[1])), 0.007919617, 1e-7);
}

TEST_P(LstmStack, HasTheGradientsThatDifferencesGive) {
  constexpr Shape shape{3, 19, 5, 4};
  const auto network = make_stack(arena(), shape, 13, false);
  network->dense().restart(site().ops, 1);
  for (const std::size_t rows : {3U, 13U}) {  // a whole batch must not see what a short one left
    Batch batch;
    for (std::size_t i = 0; i < rows * shape.window * shape.inputs; ++i)
      batch.inputs.push_back(3 * normal(i));
    for (std::size_t i = 0; i < rows; ++i) batch.labels.push_back(1 + normal(~i) / 2);
    take(*network, batch);
    expect_dense_slopes(*network);
  }
}

INSTANTIATE_TEST_SUITE_P(On, LstmStack, testing::ValuesIn(neural::back_ends()),
                         neural::name_of_back_end);

TEST(FastTanh, IsWithinAFewRoundingsAndKeepsANan) {
  for (int i = -20000; i <= 20000; ++i) {
    const float x = static_cast<float>(i) / 1000;
    ASSERT_NEAR(nn::fast_tanh(x), std::tanh(double{x}), 6e-7 * std::abs(std::tanh(x))) << x;
  }
  EXPECT_TRUE(std::isnan(nn::fast_tanh(NAN)));
}

}  // namespace
}  // namespace shakedown::lstm
