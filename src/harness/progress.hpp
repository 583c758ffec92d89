// Progress on standard error: a bar on a terminal, and occasional lines in a batch log.
#pragma once

#include <cstdint>
#include <string>

#include "base/stopwatch.hpp"

namespace shakedown {

class Progress {
 public:
  // Only one rank's is shown.
  explicit Progress(bool shown);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() { clear_bar(); }

  void say(const std::string& line);

  // Where the run is, for the phases that the watchdog names: "case 2, gbdt".
  void set_subject(std::string subject) { subject_ = std::move(subject); }
  void enter(const std::string& phase, std::int64_t steps = 0);
  // For a phase that learns its number of steps once it has begun.
  void expect(std::int64_t steps) { steps_ = steps; }
  void advance(std::int64_t done);
  void clear_bar();

 private:
  bool shown_;
  bool on_terminal_;
  bool bar_drawn_ = false;
  std::string subject_;
  std::string phase_;
  std::int64_t steps_ = 0;
  Stopwatch clock_;
  double next_report_ = 0;
};

}  // namespace shakedown
