// The data of Laurae's article on XGBoost's CPU and GPU speed: uniform features, of which 25 have a
// linear effect, normal noise, and a label drawn through the sigmoid. A row depends only on the
// seed and its number.
#pragma once

#include "benchmarks/gbdt/row_source.hpp"
#include "harness/parameters.hpp"
#include "kernels/gbdt/binned_data.hpp"
#include "kernels/gbdt/math.hpp"

namespace shakedown::gbdt {

// On all `ranks` together.
std::int64_t generated_rows(const Settings& settings, Part part, int ranks);

class GeneratedRows final : public RowSource {
 public:
  GeneratedRows(const Settings& settings, Part part, int rank, int ranks);

  [[nodiscard]] Share share() const override { return share_; }
  [[nodiscard]] std::int64_t all_rows() const override { return all_rows_; }
  [[nodiscard]] std::size_t features() const override { return features_; }
  void read(std::size_t first, std::span<float> labels, float* values) const override;
  [[nodiscard]] std::vector<std::int64_t> find_missing(int threads) const override;

 private:
  struct Effect {
    std::size_t feature;
    float weight;
  };

  std::int64_t all_rows_;
  Share share_;
  std::size_t features_;
  Objective objective_;
  std::uint64_t missing_below_;  // of 2^32
  std::uint64_t key_;
  std::vector<Effect> effects_;
};

}  // namespace shakedown::gbdt
