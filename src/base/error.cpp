#include "base/error.hpp"

#include <cerrno>
#include <cstdio>
#include <new>
#include <system_error>

namespace shakedown {

Error as_error(const std::exception& exception) {
  if (const auto* error = dynamic_cast<const Error*>(&exception)) return *error;
  if (dynamic_cast<const std::bad_alloc*>(&exception) != nullptr) {
    return run_error("out of memory; use a smaller case or more nodes (see `shakedown plan`)");
  }
  return run_error("{}", exception.what());
}

std::string last_system_error() { return std::generic_category().message(errno); }

void print_message(const std::string& text) {
  std::fputs(fmt::format("shakedown: {}\n", text).c_str(), stderr);
}

}  // namespace shakedown
