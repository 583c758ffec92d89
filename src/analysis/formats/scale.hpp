// Where values lie along an axis of a chart, and which of them get a label.
#pragma once

#include "analysis/document.hpp"

namespace shakedown {

class Scale {
 public:
  // Made to hold all of `values` that it can show.
  Scale(const Axis& axis, std::vector<double> values);

  [[nodiscard]] bool can_show(double value) const {
    return std::isfinite(value) && (value > 0 || !is_logarithmic_);
  }
  // From 0 to 1.
  [[nodiscard]] double place_of(double value) const;

  struct Tick {
    double value;
    std::string text;
  };
  [[nodiscard]] const std::vector<Tick>& ticks() const { return ticks_; }

 private:
  void make_linear(const Axis& axis);
  void make_durations();
  void make_logarithmic(const Axis& axis);

  bool is_logarithmic_;
  double least_ = 1;
  double most_ = 1;
  std::vector<Tick> ticks_;
};

// With the unit of an axis.
std::string value_on_axis(double value, const std::string& unit);

}  // namespace shakedown
