// Running another program, with no shell between.
#pragma once

#include <string>
#include <vector>

namespace shakedown {

// Waits for it, and returns its exit status, or 128 plus the signal that ended it. Its standard
// output is dropped. An interruption of this process reaches it as SIGUSR1, and it dies with this
// one.
int run_child(const std::vector<std::string>& command);

struct ChildOutput {
  int status;
  std::string text;  // standard output and standard error
};

// For a command that ends by itself, soon.
ChildOutput output_of_child(const std::vector<std::string>& command);

}  // namespace shakedown
