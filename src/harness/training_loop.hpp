// The timed loop of one training.
#pragma once

#include <optional>

#include "harness/progress.hpp"
#include "harness/trainer.hpp"

namespace shakedown {

struct TrainingRecord {
  std::vector<double> step_seconds;
  std::vector<double> communication_seconds;  // within each step, waiting for other ranks included
  std::vector<double> quality;
  // Of a trainer that is evaluated apart from its steps.
  std::vector<double> train_loss;
  std::vector<double> evaluated_steps;
  double evaluation_seconds = 0;
  double input_wait_seconds = 0;
  bool reached_target = false;
  bool interrupted = false;
};

// Steps until the last one, --stop-at, a quality that is not a number, or a signal.
// `progress` may be null. The fault is that of --inject, on the rank that is to have it.
TrainingRecord train(Trainer& trainer, Communicator& ranks, std::optional<double> target,
                     const std::string& fault, Progress* progress);

}  // namespace shakedown
