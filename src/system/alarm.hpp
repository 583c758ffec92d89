// Waiting until a moment, to within microseconds.
#pragma once

namespace shakedown {

// Seconds on this node's monotonic clock.
double monotonic_seconds();

// The kernel wakes a sleeper late, so this one asks to be woken early and spins for the rest. It
// learns how early. It is for the thread that constructs it.
class Alarm {
 public:
  Alarm();
  Alarm(const Alarm&) = delete;
  Alarm& operator=(const Alarm&) = delete;
  ~Alarm();

  void wait_until(double moment);

 private:
  long earlier_slack_;
  double margin_ = 150e-6;
};

}  // namespace shakedown
