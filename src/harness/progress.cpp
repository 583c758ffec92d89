#include "harness/progress.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdio>

#include "base/activity.hpp"

namespace shakedown {
namespace {

constexpr double bar_interval = 0.2;
constexpr double first_line_interval = 10;
constexpr double longest_line_interval = 300;

std::string time_left(double seconds) {
  const auto whole = std::llround(std::ceil(seconds));
  if (whole < 120) return fmt::format("{} s", whole);
  return whole < 7200 ? fmt::format("{} min", (whole + 30) / 60)
                      : fmt::format("{:.1f} h", seconds / 3600);
}

}  // namespace

Progress::Progress(bool shown) : shown_(shown), on_terminal_(::isatty(STDERR_FILENO) != 0) {}

void Progress::say(const std::string& line) {
  clear_bar();
  if (shown_) std::fputs((line + '\n').c_str(), stderr);
}

void Progress::enter(const std::string& phase, std::int64_t steps) {
  clear_bar();
  activity().enter(subject_.empty() ? phase : subject_ + ": " + phase);
  phase_ = phase;
  steps_ = steps;
  clock_ = {};
  next_report_ = on_terminal_ ? bar_interval : first_line_interval;
}

void Progress::advance(std::int64_t done) {
  if (!shown_ || done <= 0) return;
  const double seconds = clock_.seconds();
  if (seconds < next_report_) return;
  const double fraction = static_cast<double>(done) / static_cast<double>(steps_);
  const std::string state =
      fmt::format("{} of {}, about {} left", done, steps_, time_left(seconds / fraction - seconds));
  if (!on_terminal_) {
    say(fmt::format("  {}: {}", phase_, state));
    next_report_ = seconds + std::clamp(seconds / 2, first_line_interval, longest_line_interval);
    return;
  }
  constexpr int width = 24;
  const std::string filled(static_cast<std::size_t>(fraction * width), '#');
  std::fputs(fmt::format("\r  {} [{:.<{}}] {}\033[K", phase_, filled, width, state).c_str(),
             stderr);
  bar_drawn_ = true;
  next_report_ = seconds + bar_interval;
}

void Progress::clear_bar() {
  if (std::exchange(bar_drawn_, false)) std::fputs("\r\033[K", stderr);
}

}  // namespace shakedown
