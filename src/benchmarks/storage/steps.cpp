#include "benchmarks/storage/steps.hpp"

#include "harness/progress.hpp"
#include "system/alarm.hpp"
#include "system/interruption.hpp"

namespace shakedown::storage {

void Arrivals::record(std::int64_t batch) {
  const double now = monotonic_seconds();
  const std::scoped_lock lock(mutex_);
  if (batch == 0) first_moments_.push_back(now);
  const auto ahead = static_cast<std::size_t>(batch - taken_);
  if (batches_.size() <= ahead) batches_.resize(ahead + 1);
  batches_[ahead] = {batches_[ahead].accelerators + 1, now};
  if (ahead == 0 && has_next()) changed_.notify_one();
}

void Arrivals::give_up() {
  const std::scoped_lock lock(mutex_);
  is_given_up_ = true;
  changed_.notify_one();
}

std::optional<double> Arrivals::take() {
  const std::scoped_lock lock(mutex_);
  if (!has_next()) return std::nullopt;
  if (accelerators_ == 0) return 0;
  const double moment = batches_.front().moment;
  batches_.pop_front();
  ++taken_;
  return moment;
}

std::optional<double> Arrivals::wait() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return has_next() || is_given_up_; });
  if (is_given_up_) return std::nullopt;
  lock.unlock();
  return take();
}

StepTimes run_steps(Supply& supply, std::int64_t steps, double step_seconds, Progress* progress) {
  StepTimes times;
  times.start = supply.now();
  double free_at = times.start;
  while (times.steps < steps) {
    supply.release(times.steps + 1);
    const std::optional<double> arrived = supply.wait_for_batch();
    if (arrived) {
      times.wait_seconds += std::max(*arrived - free_at, 0.0);
      times.last_batch_seconds = std::max(*arrived - times.start, 0.0);
      if (progress != nullptr) progress->advance(times.steps);
      supply.compute_until(std::max(*arrived, free_at) + step_seconds);
    }
    if (supply.meet(!arrived || interruption_requested())) break;
    free_at = supply.now();
    ++times.steps;
  }
  times.seconds = free_at - times.start;
  return times;
}

}  // namespace shakedown::storage
