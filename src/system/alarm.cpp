#include "system/alarm.hpp"

#include <sys/prctl.h>

#include <algorithm>
#include <chrono>
#include <thread>

#include "base/activity.hpp"

namespace shakedown {

using Seconds = std::chrono::duration<double>;

double monotonic_seconds() {
  return Seconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

Alarm::Alarm() : earlier_slack_(::prctl(PR_GET_TIMERSLACK)) { ::prctl(PR_SET_TIMERSLACK, 1L); }

Alarm::~Alarm() { ::prctl(PR_SET_TIMERSLACK, earlier_slack_); }

void Alarm::wait_until(double moment) {
  for (; moment - monotonic_seconds() > 2; activity().beat())
    std::this_thread::sleep_for(Seconds(1));
  if (const double asleep = moment - margin_ - monotonic_seconds(); asleep > 0) {
    std::this_thread::sleep_for(Seconds(asleep));
    // It settles where about one waking in ten is late.
    margin_ = std::clamp(margin_ * (monotonic_seconds() > moment ? 1.2 : 0.98), 10e-6, 300e-6);
  }
  while (monotonic_seconds() < moment) {
  }
}

}  // namespace shakedown
