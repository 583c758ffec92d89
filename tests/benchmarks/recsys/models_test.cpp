#include "benchmarks/recsys/models.hpp"

#include <gmock/gmock.h>

#include "benchmarks/recsys/clicks.hpp"
#include "harness/neural/optimiser.hpp"
#include "tests/support/networks.hpp"

namespace shakedown::recsys {
namespace {

class ClickModels : public neural::NetworkTest {
 protected:
  void expect_all_slopes(const char* name, std::int64_t dim) {
    constexpr std::int64_t two = 2;
    const Settings settings{{{"model", name},
                             {"dim", dim},
                             {"batch", std::int64_t{5}},
                             {"layers", two},
                             {"hidden", std::int64_t{21}},
                             {"cross_layers", std::int64_t{9}},
                             {"dropout", 0.25},
                             {"max_rows", std::int64_t{6}},
                             {"steps", two},
                             {"seed", two}},
                            {}};
    const Clicks clicks(settings, 1);
    const auto model = make_model(arena(), settings, clicks.maps(), 1);
    neural::DenseWeights& dense = model->dense();
    dense.restart(site().ops, 1);
    model->restart(site(), 2);
    std::vector<float> weights = dense.download(site().ops);
    for (const neural::Tensor& tensor : dense.tensors()) {
      for (std::size_t i = 0; i < tensor.size(); ++i) {  // biases of 0 would hide their faults
        float& weight = weights[dense.place_of(tensor, i)];
        if (tensor.name == "cross.bias") weight = normal(i) / 10;
        if (tensor.name == "cross.weight") weight /= 3;
      }
    }
    dense.upload(site().ops, weights);
    take(*model, clicks.training_batches(0)()());
    expect_dense_slopes(*model);
    for (std::size_t i = 0; i < clicks.maps().size(); ++i)
      expect_table_slope(*model, i, clicks.maps());
  }

  // Descending at a rate of 1 takes away the gradient itself.
  void expect_table_slope(ClickModel& model, std::size_t index, const std::vector<KeyMap>& maps) {
    std::vector<std::vector<float>> before;
    for (const EmbeddingTable& table : model.tables())
      before.push_back(
          download(table.weights(), maps[before.size()].rows() * table.weights().stride));
    const auto load = [&](std::size_t table, const std::vector<float>& values) {
      site().ops.workspace().copy(model.tables()[table].weights().data, values.data(),
                                  values.size() * sizeof(float));
    };
    run(model);
    model.update(site(), staged(), {1, 0, 1, nullptr});
    std::vector<float> gradient = download(model.tables()[index].weights(), before[index].size());
    std::ranges::transform(before[index], gradient, gradient.begin(), std::minus());
    for (std::size_t i = 0; i < before.size(); ++i) load(i, before[i]);
    expect_slope(model, before[index], gradient, [&](const auto& moved) { load(index, moved); });
  }
};

TEST_P(ClickModels, WideAndDeepHasTheGradientsThatDifferencesGive) { expect_all_slopes("wdl", 3); }
TEST_P(ClickModels, DeepAndCrossHasTheGradientsThatDifferencesGive) { expect_all_slopes("dcn", 3); }
TEST_P(ClickModels, DlrmHasTheGradientsThatDifferencesGive) { expect_all_slopes("dlrm", 80); }

INSTANTIATE_TEST_SUITE_P(On, ClickModels, testing::ValuesIn(neural::back_ends()),
                         neural::name_of_back_end);

TEST(Dropout, DropsItsShareOfEveryRowAndColumnIndependently) {
  const nn::Dropout dropout{0.3F, 5};
  constexpr std::size_t side = 1000;
  double kept_with_neighbours = 0;
  for (std::size_t i = 0; i < side; ++i) {
    double in_row = 0;
    double in_column = 0;
    for (std::size_t j = 0; j < side; ++j) {
      in_row += dropout.keeps(i, j) ? 1 : 0;
      in_column += dropout.keeps(j, i) ? 1 : 0;
      if (dropout.keeps(i, j) && dropout.keeps(i, j + 1) && dropout.keeps(i + 1, j))
        ++kept_with_neighbours;
    }
    ASSERT_NEAR(in_row / side, 0.7, 0.07);
    ASSERT_NEAR(in_column / side, 0.7, 0.07);
  }
  EXPECT_NEAR(kept_with_neighbours / (side * side), 0.343, 0.003);
}

TEST(Optimiser, WarmsUpInALineAndDecaysAsASquare) {
  const Settings settings{{{"learning_rate", 8.0},
                           {"epsilon", 1e-7},
                           {"warmup_steps", std::int64_t{2}},
                           {"decay_start", std::int64_t{3}},
                           {"decay_steps", std::int64_t{4}}},
                          {}};
  neural::Optimiser optimiser(settings, Arithmetic::fp32);
  for (const float rate : {4.F, 8.F, 8.F, 4.5F, 2.F, 0.5F, 0.F, 0.F}) {
    EXPECT_EQ(optimiser.next(nullptr).dense.rate, rate);
    optimiser.advance(false);
  }
}

}  // namespace
}  // namespace shakedown::recsys
