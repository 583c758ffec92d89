// One batch through a network, on any back end, for comparing its gradients with differences.
#pragma once

#include "harness/neural/network.hpp"
#include "kernels/simd.hpp"
#include "tests/support/test_gpu.hpp"

namespace shakedown::neural {

// Every SIMD target, and then the GPU.
inline std::vector<std::string> back_ends() {
  std::vector<std::string> names = available_simd_targets();
  names.emplace_back("Gpu");
  return names;
}

inline std::string name_of_back_end(const testing::TestParamInfo<std::string>& info) {
  return info.param;
}

class NetworkTest : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    if (GetParam() == "Gpu") {
      SHAKEDOWN_REQUIRE_GPU();
      ops_ = device::cuda_module().make_nn_ops(test_gpu(), Arithmetic::fp32,
                                               device::blas_module().make_multiplier);
    } else {
      select_simd_target(GetParam());
      ops_ = nn::make_cpu_ops(Arithmetic::fp32, 3, false);
    }
    arena_.emplace(Arithmetic::fp32, ops_.get());
  }
  void TearDown() override { select_simd_target(available_simd_targets().at(0)); }

  Site site() { return {*ops_, alone_}; }
  Arena& arena() { return *arena_; }
  const StagedBatch& staged() { return staged_; }

  void take(Network& network, Batch batch) {
    scores_ = arena().gapless(batch.rows(), 2);
    network.take(site(), std::move(batch), staged_);
    ops_->await_staged();
  }

  std::vector<float> download(Matrix matrix, std::size_t count) {
    std::vector<float> values(count);
    ops_->workspace().copy(values.data(), matrix.data, count * sizeof(float));
    return values;
  }

  // Each sample's prediction and loss. The gradient is that of the summed loss, times `scale`.
  std::vector<float> run(Network& network, float scale = 1) {
    network.run(site(), {staged_, scores_, true, scale, 7});
    network.take_gradients(site(), staged_.batch.rows());
    return download(scores_, 2 * staged_.batch.rows());
  }

  std::vector<float> gradient_of(Network& network) {
    DenseWeights& dense = network.dense();
    return download(dense.gradient_of(0), dense.offset(dense.layers()));
  }

  // Steps both ways along `gradient`, each value's part scaled at random, and far enough that
  // fp32 shows the change.
  void expect_slope(Network& network, const std::vector<float>& values,
                    const std::vector<float>& gradient,
                    const std::function<void(const std::vector<float>&)>& load) {
    std::vector<double> direction(values.size());
    double slope = 0;
    double length = 0;
    for (std::size_t i = 0; i < values.size(); ++i) {
      direction[i] = gradient[i] * (0.2 + uniform(random_bits(9, i)));
      slope += direction[i] * gradient[i];
      length += direction[i] * direction[i];
    }
    ASSERT_GT(slope, 0);
    const double step = 2e-3 / std::sqrt(length);
    const auto loss_at = [&](double distance) {
      std::vector<float> moved = values;
      for (std::size_t i = 0; i < moved.size(); ++i)
        moved[i] += static_cast<float>(distance * direction[i]);
      load(moved);
      const std::vector<float> scores = run(network);
      double loss = 0;
      for (std::size_t i = 1; i < scores.size(); i += 2) loss += scores[i];
      return loss;
    };
    EXPECT_NEAR((loss_at(step) - loss_at(-step)) / (2 * step * slope), 1, 0.02);
    load(values);
  }

  void expect_dense_slopes(Network& network) {
    DenseWeights& dense = network.dense();
    run(network);
    const std::vector<float> values = dense.download(*ops_);
    std::vector<float> unclaimed = gradient_of(network);
    for (const Tensor& tensor : dense.tensors()) {
      SCOPED_TRACE(tensor.name);
      std::vector<float> own(values.size());
      for (std::size_t i = 0; i < tensor.size(); ++i)
        std::swap(own[dense.place_of(tensor, i)], unclaimed[dense.place_of(tensor, i)]);
      expect_slope(network, values, own, [&](const auto& moved) { dense.upload(*ops_, moved); });
    }
    EXPECT_EQ(std::ranges::count(unclaimed, 0.0F), std::ssize(unclaimed)) << "padding would learn";
  }

 private:
  std::unique_ptr<nn::Ops> ops_;
  std::optional<Arena> arena_;
  Communicator alone_;
  StagedBatch staged_;
  Matrix scores_;
};

}  // namespace shakedown::neural
