// For waits that have to poll.
#pragma once

#include <algorithm>
#include <thread>

#include "base/stopwatch.hpp"

namespace shakedown {

// Gives way to anything else that can run, and in a long wait sleeps for a hundredth of the time
// that it has lasted. So a wait ends hardly later than by spinning, and takes little CPU time.
class Backoff {
 public:
  [[nodiscard]] bool is_long() const { return waited_.seconds() > 2e-3; }

  void pause(double at_most = 1e-3) const {
    if (is_long() && at_most > 0) {
      std::this_thread::sleep_for(
          std::chrono::duration<double>(std::min(waited_.seconds() / 100, at_most)));
    } else {
      std::this_thread::yield();
    }
  }

 private:
  Stopwatch waited_;
};

}  // namespace shakedown
