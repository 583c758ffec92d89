// The exit statuses, and the exception that carries one.
#pragma once

#include <fmt/format.h>

#include <cstdint>
#include <exception>
#include <stdexcept>
#include <string>
#include <utility>

namespace shakedown {

// Ordered by precedence: a run exits with the highest status that any of its cases had.
enum class ExitStatus : std::uint8_t {
  passed = 0,
  check_failed = 1,
  bad_input = 2,
  failure = 3,
  interrupted = 4
};

class Error : public std::runtime_error {
 public:
  Error(ExitStatus status, const std::string& message)
      : std::runtime_error(message), status_(status) {}
  [[nodiscard]] ExitStatus status() const { return status_; }

 private:
  ExitStatus status_;
};

// The command line or a file of the user's is at fault.
template <class... Arguments>
[[nodiscard]] Error input_error(fmt::format_string<Arguments...> text, Arguments&&... arguments) {
  return {ExitStatus::bad_input, fmt::format(text, std::forward<Arguments>(arguments)...)};
}

// The machine or the program is at fault.
template <class... Arguments>
[[nodiscard]] Error run_error(fmt::format_string<Arguments...> text, Arguments&&... arguments) {
  return {ExitStatus::failure, fmt::format(text, std::forward<Arguments>(arguments)...)};
}

// Any exception, with an exit status and a message fit for the user.
Error as_error(const std::exception& exception);

// The text for the calling thread's errno.
std::string last_system_error();

// One line on standard error, after the program's name.
void print_message(const std::string& text);

}  // namespace shakedown
