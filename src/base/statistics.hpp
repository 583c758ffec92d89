#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <span>
#include <vector>

namespace shakedown {

inline double total(std::span<const double> values) {
  return std::accumulate(values.begin(), values.end(), 0.0);
}

inline double mean(std::span<const double> values) {
  return total(values) / static_cast<double>(values.size());
}

// The least of the values that `share` of them do not exceed. There must be some.
inline double percentile(std::vector<double> values, double share) {
  const auto rank =
      static_cast<std::ptrdiff_t>(std::ceil(share * static_cast<double>(values.size())));
  const auto wanted = values.begin() + std::max<std::ptrdiff_t>(rank, 1) - 1;
  std::ranges::nth_element(values, wanted);
  return *wanted;
}

// NaN if there are no values or one of them is NaN.
inline double median(std::vector<double> values) {
  if (values.empty() || std::ranges::any_of(values, [](double v) { return std::isnan(v); })) {
    return std::numeric_limits<double>::quiet_NaN();
  }
  std::ranges::sort(values);
  const std::size_t middle = values.size() / 2;
  return values.size() % 2 == 1 ? values[middle] : (values[middle - 1] + values[middle]) / 2;
}

// The range of the values as a fraction of their median.
inline double relative_spread(const std::vector<double>& values) {
  const auto [least, most] = std::ranges::minmax(values);
  return most == least ? 0 : (most - least) / std::abs(median(values));
}

}  // namespace shakedown
