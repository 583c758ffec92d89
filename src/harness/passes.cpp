#include "harness/passes.hpp"

#include <algorithm>
#include <cmath>

#include "base/stopwatch.hpp"
#include "system/interruption.hpp"

namespace shakedown {

void start_together(Communicator& ranks) {
  if (ranks.any(interruption_requested()))
    throw AgreedError(Error(ExitStatus::interrupted, "interrupted"));
  ranks.barrier();
}

double time_together(Communicator& ranks, const Repeatable& work, std::int64_t times) {
  start_together(ranks);
  const Stopwatch clock;
  work(times);
  return clock.seconds();
}

std::int64_t times_within(Communicator& ranks, const Repeatable& work, double seconds) {
  time_together(ranks, work, 1);  // the first time allocates, connects and compiles
  for (std::int64_t times = 1;; times *= 4) {
    const double taken = ranks.all_reduce(time_together(ranks, work, times), Combine::max);
    if (taken >= seconds / 16)
      return std::llround(std::ceil(seconds / taken * static_cast<double>(times)));
  }
}

Passes time_passes(Communicator& ranks, const Repeatable& work, double seconds) {
  // Long enough to hide the clock, the launch and the wait.
  const std::int64_t times = times_within(ranks, work, std::min(0.01, seconds / 3));
  Passes passes;
  while (passes.timed_seconds < seconds || passes.own.size() < 3) {
    const double own = time_together(ranks, work, times);
    const double slowest = ranks.all_reduce(own, Combine::max);
    passes.own.push_back(own / static_cast<double>(times));
    passes.slowest.push_back(slowest / static_cast<double>(times));
    passes.timed_seconds += slowest;
  }
  return passes;
}

}  // namespace shakedown
