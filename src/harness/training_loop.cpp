#include "harness/training_loop.hpp"

#include <cmath>
#include <thread>

#include "system/interruption.hpp"

namespace shakedown {
namespace {

void inject(const std::string& fault, Communicator& ranks) {
  if (fault == "crash") throw run_error("--inject crash");
  if (fault == "corrupt") ranks.corrupt_next_large_sum();
  if (fault == "hang") std::this_thread::sleep_for(std::chrono::years(1));
}

}  // namespace

TrainingRecord train(Trainer& trainer, Communicator& ranks, std::optional<double> target,
                     const std::string& fault, Progress* progress) {
  const Trainer::Work work = trainer.work();
  TrainingRecord record;
  inject(fault, ranks);
  for (std::int64_t done = 1; done <= work.steps; ++done) {
    const Stopwatch clock;
    const double communicated = ranks.seconds();
    double quality = trainer.step();
    const bool signalled = ranks.any(interruption_requested());
    record.step_seconds.push_back(clock.seconds());
    record.communication_seconds.push_back(ranks.seconds() - communicated);
    if (progress != nullptr) progress->advance(done);

    if (work.evaluation_interval > 0) {
      record.train_loss.push_back(quality);
      const bool ends = done == work.steps || signalled || !std::isfinite(quality);
      if (!ends && done % work.evaluation_interval != 0) continue;
      const Stopwatch evaluation;
      if (std::isfinite(quality)) quality = trainer.evaluate();
      record.evaluation_seconds += evaluation.seconds();
      record.evaluated_steps.push_back(static_cast<double>(done));
    }
    record.quality.push_back(quality);
    record.reached_target =
        target && (work.higher_is_better ? quality >= *target : quality <= *target);
    if (record.reached_target || !std::isfinite(quality)) break;
    record.interrupted = signalled && done < work.steps;
    if (record.interrupted) break;
  }
  record.input_wait_seconds = trainer.input_wait_seconds();
  return record;
}

}  // namespace shakedown
