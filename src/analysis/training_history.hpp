// A training's curves, with the time at which each value was reached.
#pragma once

#include "analysis/entry.hpp"

namespace shakedown {

struct Evaluation {
  double step;     // counted from 1
  double seconds;  // of training, on the slowest rank
  double value;
};

// The quality figure that training watched, and stops by. Null if none has a curve.
const Metric* watched_quality(const Entry& entry);

// Empty if the case has no such curve.
std::vector<Evaluation> history_of(const Entry& entry, const std::string& curve,
                                   std::size_t repeat);

}  // namespace shakedown
