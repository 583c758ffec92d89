// One rank's rows with every feature reduced to a small code.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "kernels/host_array.hpp"

namespace shakedown::gbdt {

constexpr int most_codes = 256;

// A value's bin is the number of cuts at or below it.
struct FeatureBins {
  std::vector<float> cuts;
  bool has_missing = false;  // in the training rows of any rank

  [[nodiscard]] std::size_t codes() const { return cuts.size() + (has_missing ? 2 : 1); }
};

template <class Code>
struct BinnedRows {
  std::size_t rows = 0;
  std::int64_t all_rows = 0;  // on every rank together
  HostArray<Code> columns;    // [feature][row]
  HostArray<float> labels;

  [[nodiscard]] const Code* column(std::size_t feature) const {
    return columns.data() + feature * rows;
  }
};

enum class Part : std::uint8_t { train, test };

struct BinnedData {
  std::vector<FeatureBins> features;
  // The code is the bin. In a feature with missing values it is the bin plus one, or 0.
  BinnedRows<std::uint8_t> train;
  // The code is the bin plus one, or 0: any feature may be missing here.
  BinnedRows<std::uint16_t> test;

  [[nodiscard]] std::int64_t all_rows(Part part) const {
    return part == Part::train ? train.all_rows : test.all_rows;
  }
  [[nodiscard]] std::span<const float> labels(Part part) const {
    return (part == Part::train ? train.labels : test.labels).span();
  }
};

// The sizes that memory depends on, for one rank.
struct DataShape {
  std::size_t train_rows = 0;
  std::size_t test_rows = 0;
  std::size_t features = 0;
  std::size_t codes = 0;       // of all features together
  std::size_t most_codes = 0;  // of any one

  [[nodiscard]] std::size_t binned_bytes() const {
    return train_rows * (features + sizeof(float)) + test_rows * (2 * features + sizeof(float)) +
           features * 2 * sizeof(FeatureBins) + codes * sizeof(float);
  }
};

// Where each feature's codes start in a node's histogram; the last entry is its length.
std::vector<std::size_t> histogram_offsets(const std::vector<FeatureBins>& features);

std::size_t most_codes_of(const std::vector<FeatureBins>& features);

// Bins `count` rows of `values` ([row][feature]) into `binned`, from its row `first` on.
template <class Code>
void bin_rows(const std::vector<FeatureBins>& features, const float* values, std::size_t first,
              std::size_t count, BinnedRows<Code>& binned);

}  // namespace shakedown::gbdt
