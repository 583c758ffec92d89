#include "analysis/formats/scale.hpp"

#include <fmt/format.h>

#include <array>

#include "analysis/wording.hpp"

namespace shakedown {
namespace {

constexpr double most_intervals = 6;

// The least of 1, 2 and 5 times a power of ten that is as large.
double round_step(double step) {
  const double power = std::pow(10, std::floor(std::log10(step)));
  for (const double factor : {1, 2, 5}) {
    if (factor * power >= step * (1 - 1e-9)) return factor * power;
  }
  return 10 * power;
}

// What steps are round numbers of.
std::pair<double, const char*> large_unit(const std::string& unit, double most) {
  if (unit == "s" && most >= 7200) return {3600, " h"};
  if (unit == "s" && most >= 600) return {60, " min"};
  if (unit == "s" && most >= 1) return {1, " s"};
  if (unit == "B" && most >= 0x1p32) return {0x1p30, " GiB"};
  if (unit == "B" && most >= 0x1p22) return {0x1p20, " MiB"};
  return {1, nullptr};
}

}  // namespace

std::string value_on_axis(double value, const std::string& unit) {
  if (unit == "%") return fmt::format("{:.3g}%", 100 * value);
  if (!unit.empty()) return rounded(value, unit);
  std::string text = fmt::format("{:.6g}", value);
  if (text.find("e-0") == std::string::npos) return text;
  text = fmt::format("{:.10f}", value);
  return text.erase(text.find_last_not_of('0') + 1);
}

Scale::Scale(const Axis& axis, std::vector<double> values)
    : is_logarithmic_(axis.scale == Axis::Scale::logarithmic ||
                      axis.scale == Axis::Scale::doubling) {
  std::erase_if(values, [&](double value) { return !can_show(value); });
  if (!values.empty()) {
    least_ = std::ranges::min(values);
    most_ = std::ranges::max(values);
  }
  if (is_logarithmic_ && axis.unit == "s") {
    make_durations();
  } else if (is_logarithmic_) {
    make_logarithmic(axis);
  } else {
    make_linear(axis);
  }
}

double Scale::place_of(double value) const {
  return is_logarithmic_ ? std::log(value / least_) / std::log(most_ / least_)
                         : (value - least_) / (most_ - least_);
}

void Scale::make_linear(const Axis& axis) {
  if (axis.scale == Axis::Scale::from_zero) least_ = std::min(least_, 0.0);
  if (axis.unit == "%") most_ = std::max(most_, 1.0);
  // Nearer than this, the labels would all be the same.
  most_ = std::max(most_, least_ + (least_ == 0 ? (most_ == 0 ? 1 : 0) : 1e-3 * std::abs(least_)));
  const auto [size, suffix] = large_unit(axis.unit, most_);
  const double step = size * round_step((most_ - least_) / size / most_intervals);
  const auto first = std::llround(std::floor(least_ / step + 1e-9));
  const auto last = std::llround(std::ceil(most_ / step - 1e-9));
  for (auto i = first; i <= last; ++i) {
    const double value = static_cast<double>(i) * step;
    std::string text = suffix == nullptr ? value_on_axis(value, axis.unit)
                                         : fmt::format("{:.6g}{}", value / size, suffix);
    ticks_.push_back({value, i == 0 ? "0" : std::move(text)});
  }
  least_ = ticks_.front().value;
  most_ = ticks_.back().value;
}

// Powers of ten are not round numbers of minutes or hours.
void Scale::make_durations() {
  constexpr std::array rounds{1e-6, 1e-4,  1e-3,   0.01, 0.1,  1.0, 10.0,
                              60.0, 600.0, 3600.0, 36e3, 36e4, 36e5};
  const auto* first = std::upper_bound(rounds.begin() + 1, rounds.end() - 1, least_) - 1;
  const auto* last = std::lower_bound(first + 1, rounds.end() - 1, most_);
  least_ = std::min(least_, *first);
  most_ = std::max(most_, *last);
  for (const double value : std::span(first, last + 1))
    ticks_.push_back({value, rounded(value, "s")});
}

void Scale::make_logarithmic(const Axis& axis) {
  const double base = axis.scale == Axis::Scale::doubling ? 2 : 10;
  const auto power_of = [&](double value) { return std::log(value) / std::log(base); };
  const auto first = std::llround(std::floor(power_of(least_) + 1e-9));
  const auto last = std::max(first + 1, std::llround(std::ceil(power_of(most_) - 1e-9)));
  const auto stride =
      std::llround(std::ceil(static_cast<double>(last - first) / (most_intervals + 1)));
  least_ = std::pow(base, first);
  most_ = std::pow(base, last);
  for (auto power = first; power <= last; ++power) {
    const double value = std::pow(base, power);
    if (power % stride == 0) ticks_.push_back({value, value_on_axis(value, axis.unit)});
  }
}

}  // namespace shakedown
