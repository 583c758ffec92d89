// The time of a training on more ranks than were measured. Its own work and its exchanges are
// fitted apart, since one falls with the ranks and the other grows.
#pragma once

#include "analysis/scaling.hpp"

namespace shakedown {

struct Prediction {
  // What is known of exchanges at that many ranks.
  enum class Basis : std::uint8_t { measured_collectives, measured_network, one_node };

  double count;
  double seconds;
  double speed_up;  // over the series' first point
  Basis basis;
};

struct Forecast {
  // The widest point, as predicted from the others alone.
  struct Test {
    double count;
    double error;  // as a share of the measured time
  };

  ScalingPoint start{};  // the measured one that the predictions go on from
  std::optional<Test> test;
  std::vector<Prediction> predictions;
  std::string refusal;  // why there are none, if the series is of a kind that could have some
};

// `entries` are searched for the same system's all-reduces. Also derives
// `predicted_train_seconds_on_N_ranks` and `prediction_error`, for the widest point.
Forecast forecast(const ScalingSeries& series, const Entries& entries);

}  // namespace shakedown
