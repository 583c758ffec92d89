#include "analysis/compare/significance.hpp"

#include <boost/math/distributions/students_t.hpp>

#include "base/statistics.hpp"

namespace shakedown {
namespace {

constexpr double false_alarms = 0.05;

}  // namespace

Noise noise_between(std::vector<double> base, std::vector<double> changed) {
  double squares = 0;
  double weight = 0;
  for (std::vector<double>* values : {&base, &changed}) {
    for (double& value : *values) value = std::log(value);
    const double middle = mean(*values);
    for (const double value : *values) squares += (value - middle) * (value - middle);
    weight += 1 / static_cast<double>(values->size());
  }
  const auto freedom = static_cast<double>(base.size() + changed.size() - 2);
  const double error = std::sqrt(squares / freedom * weight);
  // The mean of equal values can be off in its last bits.
  if (error < 1e-12) return {0, 0};
  const boost::math::students_t law(freedom);
  return {2 * cdf(complement(law, std::abs(mean(changed) - mean(base)) / error)),
          std::expm1(error * quantile(complement(law, false_alarms / 2)))};
}

double largest_significant(std::vector<double> chances) {
  std::ranges::sort(chances);
  for (std::size_t count = chances.size(); count > 0; --count) {
    const double allowed =
        false_alarms * static_cast<double>(count) / static_cast<double>(chances.size());
    if (chances[count - 1] <= allowed) return chances[count - 1];
  }
  return -1;
}

}  // namespace shakedown
