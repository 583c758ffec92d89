// The same training on more and more of one system.
#pragma once

#include "analysis/entry.hpp"

namespace shakedown {

struct ScalingPoint {
  const Entry* entry;
  double count;  // of the series' threads, ranks or GPUs
  double speed_up;
  double efficiency;
};

struct ScalingSeries {
  std::string noun;  // thread, rank or GPU
  bool is_weak = false;
  // More ranks with fewer threads each: the cores stay the same, so the ideal speed-up is 1.
  bool shares_cores = false;
  std::vector<ScalingPoint> points;  // two or more, by count

  [[nodiscard]] const Entry& first() const { return *points[0].entry; }
  // The last point before a step that gains less than half as much again for each doubling.
  [[nodiscard]] const ScalingPoint& last_that_pays() const;
  // "4 ranks".
  [[nodiscard]] std::string counted_as(double count) const;
};

// Also derives `speed_up_over_threads` and `efficiency_over_threads`, and so for ranks and GPUs.
std::vector<ScalingSeries> scaling_series(const Entries& entries);

// The seconds of all steps, on the least busy rank. They add up to the training's.
struct TimeSplit {
  double compute;
  double communication;
  double input;
  double waiting;  // for the busiest rank
};
TimeSplit split_of(const Entry& entry);

}  // namespace shakedown
