#include "kernels/gbdt/binned_data.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace shakedown::gbdt {
namespace {

constexpr std::size_t searched_together = 8;

// Branch-free binary searches, several at once so that their loads overlap.
[[gnu::always_inline]] inline std::array<std::size_t, searched_together> bins_of(
    const std::vector<float>& cuts, const std::array<float, searched_together>& values) {
  std::array<std::size_t, searched_together> bins{};
  for (std::size_t choices = cuts.size() + 1; choices > 1; choices -= choices / 2) {
    const std::size_t half = choices / 2;
    const float* middle = cuts.data() + half - 1;
#pragma GCC unroll 8
    for (std::size_t i = 0; i < searched_together; ++i) {
      bins[i] += half & (0 - static_cast<std::size_t>(middle[bins[i]] <= values[i]));
    }
  }
  return bins;
}

}  // namespace

std::vector<std::size_t> histogram_offsets(const std::vector<FeatureBins>& features) {
  std::vector<std::size_t> offsets{0};
  for (const FeatureBins& feature : features) offsets.push_back(offsets.back() + feature.codes());
  return offsets;
}

std::size_t most_codes_of(const std::vector<FeatureBins>& features) {
  return std::ranges::max_element(features, {}, &FeatureBins::codes)->codes();
}

template <class Code>
void bin_rows(const std::vector<FeatureBins>& features, const float* values, std::size_t first,
              std::size_t count, BinnedRows<Code>& binned) {
  const std::size_t width = features.size();
  for (std::size_t feature = 0; feature < width; ++feature) {
    const FeatureBins& bins = features[feature];
    const bool has_missing_code = sizeof(Code) > 1 || bins.has_missing;
    Code* column = binned.columns.data() + feature * binned.rows + first;
    for (std::size_t row = 0; row < count; row += searched_together) {
      std::array<float, searched_together> group{};
#pragma GCC unroll 8
      for (std::size_t i = 0; i < searched_together; ++i) {
        group[i] = values[std::min(row + i, count - 1) * width + feature];
      }
      // A NaN is at or above no cut, so its search ends at 0.
      const auto found = bins_of(bins.cuts, group);
#pragma GCC unroll 8
      for (std::size_t i = 0; i < searched_together; ++i) {
        const bool shifted = has_missing_code && !std::isnan(group[i]);
        column[std::min(row + i, count - 1)] = static_cast<Code>(found[i] + shifted);
      }
    }
  }
}

template void bin_rows(const std::vector<FeatureBins>&, const float*, std::size_t, std::size_t,
                       BinnedRows<std::uint8_t>&);
template void bin_rows(const std::vector<FeatureBins>&, const float*, std::size_t, std::size_t,
                       BinnedRows<std::uint16_t>&);

}  // namespace shakedown::gbdt
