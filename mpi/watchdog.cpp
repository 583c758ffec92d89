#include "mpi/watchdog.hpp"

#include <condition_variable>
#include <cstdlib>

#include "base/activity.hpp"
#include "mpi/communicator.hpp"

namespace shakedown {
namespace {

// Ranks that only wait give the stuck one time to speak first and end the job.
double allowed_seconds(double timeout) {
  return activity().waiting() ? 1.25 * timeout + 3 + activity().patience() : timeout;
}

// MPI_Abort belongs to the main thread. A launcher ends the job when one rank exits with an error,
// and where it does not, the other ranks' watchdogs follow.
[[noreturn]] void end_process(double seconds) {
  print_message(fmt::format(
      "{}: no progress for {:.3g} s {}in phase \"{}\". If the work is only slow, raise --timeout",
      Communicator::place(), seconds, activity().waiting() ? "while waiting for other ranks " : "",
      activity().phase()));
  std::_Exit(static_cast<int>(ExitStatus::failure));
}

void watch(const std::stop_token& stop, double timeout) {
  const std::chrono::duration<double> tick(std::min(timeout / 4, 1.0));
  std::mutex mutex;
  std::condition_variable_any woken;
  std::unique_lock lock(mutex);
  std::uint64_t beats = activity().beats();
  // Ticks are counted, not clock time, so a job that was suspended is not taken for hung.
  double still = 0;
  while (!woken.wait_for(lock, stop, tick, [&] { return stop.stop_requested(); })) {
    const std::uint64_t before = std::exchange(beats, activity().beats());
    still = beats == before ? still + tick.count() : 0;
    if (still >= allowed_seconds(timeout)) end_process(still);
  }
}

}  // namespace

Watchdog::Watchdog(double timeout_seconds) {
  if (timeout_seconds > 0) thread_ = std::jthread(watch, timeout_seconds);
}

}  // namespace shakedown
