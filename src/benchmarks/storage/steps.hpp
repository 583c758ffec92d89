// The simulated accelerators of one rank. They wait for a batch, compute, and meet all others.
#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>
#include <optional>

#include "benchmarks/storage/readers.hpp"
#include "system/alarm.hpp"

namespace shakedown::storage {

// When a rank's batches came. Any thread may call it.
class Arrivals {
 public:
  explicit Arrivals(std::int64_t accelerators) : accelerators_(accelerators) {}

  // Each accelerator's come in order.
  void record(std::int64_t batch);
  // None will come any more.
  void give_up();
  // When the last accelerator got its next batch; nothing while one lacks it.
  std::optional<double> take();
  // The same, but it waits. Nothing if it was given up.
  std::optional<double> wait();

  // When each accelerator got its first.
  [[nodiscard]] const std::vector<double>& first_moments() const { return first_moments_; }

 private:
  struct Batch {
    std::int64_t accelerators = 0;
    double moment = 0;
  };
  [[nodiscard]] bool has_next() const {
    return accelerators_ == 0 || (!batches_.empty() && batches_[0].accelerators == accelerators_);
  }

  std::int64_t accelerators_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Batch> batches_;
  std::int64_t taken_ = 0;
  bool is_given_up_ = false;
  std::vector<double> first_moments_;
};

// Where a rank's batches come from, and how it meets the other ranks.
class Supply : public Handle {
 public:
  [[nodiscard]] virtual double now() const { return monotonic_seconds(); }
  // Batches below `count` may be taken from now on, which lets readers go further.
  virtual void release(std::int64_t count) = 0;
  // When the last of this rank's accelerators got its next batch. Nothing if it never will.
  virtual std::optional<double> wait_for_batch() = 0;
  virtual void compute_until(double moment) = 0;
  // The barrier. Returns whether any rank wants to stop.
  virtual bool meet(bool wants_to_stop) = 0;

  // On all ranks, after the steps.
  virtual void stop() = 0;
  // Throws what went wrong with this rank's reading, if anything did.
  virtual ReadTally result() = 0;
  [[nodiscard]] virtual std::vector<double> first_moments() const = 0;
};

struct StepTimes {
  std::int64_t steps = 0;  // that were completed
  double start = 0;
  double seconds = 0;
  double wait_seconds = 0;        // for batches, with the first
  double last_batch_seconds = 0;  // from the start
};

// A step ends `step_seconds` after its batch arrived or the barrier ended, whichever was later.
// `progress` may be null.
StepTimes run_steps(Supply& supply, std::int64_t steps, double step_seconds, Progress* progress);

}  // namespace shakedown::storage
