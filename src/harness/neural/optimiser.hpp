// The learning rate's schedule, Adam's corrections, and the scale of the loss under fp16.
#pragma once

#include "harness/neural/network.hpp"
#include "harness/parameters.hpp"

namespace shakedown::neural {

class Optimiser {
 public:
  Optimiser(const Settings& settings, Arithmetic arithmetic);

  [[nodiscard]] float loss_scale() const { return loss_scale_; }
  [[nodiscard]] std::int64_t skipped_steps() const { return skipped_; }
  [[nodiscard]] Updates next(const float* overflowed) const;
  void advance(bool overflowed);
  // For --inject.
  void go_uphill() { rate_ = -rate_; }

 private:
  [[nodiscard]] double scheduled_rate(std::int64_t step) const;

  bool is_adam_;
  double rate_;
  double epsilon_;
  std::int64_t warmup_steps_;
  std::int64_t decay_start_;
  std::int64_t decay_steps_;
  bool scales_loss_;
  float loss_scale_;
  std::int64_t taken_ = 0;
  std::int64_t skipped_ = 0;
  std::int64_t since_overflow_ = 0;
};

}  // namespace shakedown::neural
