// Ends a process that makes no progress, and says where it was. It uses no collective.
#pragma once

#include <thread>

namespace shakedown {

class Watchdog {
 public:
  // A timeout of 0 turns it off.
  explicit Watchdog(double timeout_seconds);

 private:
  std::jthread thread_;
};

}  // namespace shakedown
