#include "harness/neural/optimiser.hpp"

#include <algorithm>
#include <cmath>

namespace shakedown::neural {

Optimiser::Optimiser(const Settings& settings, Arithmetic arithmetic)
    : is_adam_(settings.text("optimiser") == "adam"),
      rate_(settings.real("learning_rate")),
      epsilon_(settings.real("epsilon")),
      warmup_steps_(settings.count("warmup_steps")),
      decay_start_(settings.count("decay_start")),
      decay_steps_(settings.count("decay_steps")),
      scales_loss_(arithmetic == Arithmetic::fp16),
      loss_scale_(scales_loss_ ? static_cast<float>(settings.real("loss_scale")) : 1) {}

double Optimiser::scheduled_rate(std::int64_t step) const {
  if (step <= warmup_steps_)
    return rate_ * static_cast<double>(step) / static_cast<double>(warmup_steps_);
  if (decay_steps_ == 0 || step <= decay_start_) return rate_;
  const double left =
      static_cast<double>(std::max<std::int64_t>(decay_start_ + decay_steps_ - step, 0)) /
      static_cast<double>(decay_steps_);
  return rate_ * left * left;
}

// Dense weights follow PyTorch's Adam, which adds epsilon to the corrected second moment;
// embeddings follow its SparseAdam and HugeCTR, which add it to the raw one.
Updates Optimiser::next(const float* overflowed) const {
  const auto step = static_cast<double>(taken_ + 1);
  const double root = std::sqrt(1 - std::pow(0.999, step));
  const double correction = is_adam_ ? root / (1 - std::pow(0.9, step)) : 1;
  const nn::Update sparse{static_cast<float>(scheduled_rate(taken_ + skipped_ + 1) * correction),
                          static_cast<float>(epsilon_), 1 / loss_scale_, overflowed};
  nn::Update dense = sparse;
  dense.epsilon = static_cast<float>(epsilon_ * root);
  return {dense, sparse};
}

void Optimiser::advance(bool overflowed) {
  constexpr std::int64_t steps_to_double = 2000;
  ++(overflowed ? skipped_ : taken_);
  since_overflow_ = overflowed ? 0 : since_overflow_ + 1;
  if (overflowed) {
    loss_scale_ /= 2;
  } else if (scales_loss_ && since_overflow_ % steps_to_double == 0) {
    loss_scale_ *= 2;
  }
}

}  // namespace shakedown::neural
