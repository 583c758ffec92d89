#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

namespace shakedown {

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
