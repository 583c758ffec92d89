#include "system/child_process.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <optional>
#include <thread>

#include "base/error.hpp"
#include "system/interruption.hpp"

namespace shakedown {
namespace {

// With no `output`, standard output is dropped and standard error is this process's.
[[noreturn]] void become(const std::vector<std::string>& command, std::optional<int> output) {
  // Out of the terminal's reach: its Ctrl-C would have mpirun kill the ranks before they save.
  ::setsid();
  ::prctl(PR_SET_PDEATHSIG, SIGTERM);
  if (const int nothing = ::open("/dev/null", O_RDWR | O_CLOEXEC); nothing >= 0) {
    ::dup2(nothing, STDIN_FILENO);
    ::dup2(nothing, STDOUT_FILENO);
  }
  if (output) {
    ::dup2(*output, STDOUT_FILENO);
    ::dup2(*output, STDERR_FILENO);
  }
  std::vector<char*> words;
  words.reserve(command.size() + 1);
  for (const std::string& word : command) words.push_back(const_cast<char*>(word.c_str()));
  words.push_back(nullptr);
  ::execvp(words[0], words.data());
  print_message(fmt::format("cannot start {}: {}", command[0], last_system_error()));
  ::_exit(127);
}

pid_t start(const std::vector<std::string>& command, std::optional<int> output = {}) {
  const pid_t child = ::fork();
  if (child < 0) throw run_error("cannot start {}: {}", command[0], last_system_error());
  if (child == 0) become(command, output);
  return child;
}

int exit_status_in(int status) {
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

}  // namespace

int run_child(const std::vector<std::string>& command) {
  const pid_t child = start(command);
  int status = 0;
  for (bool told = false; ::waitpid(child, &status, WNOHANG) == 0;) {
    if (interruption_requested() && !std::exchange(told, true)) ::kill(child, SIGUSR1);
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
  }
  return exit_status_in(status);
}

ChildOutput output_of_child(const std::vector<std::string>& command) {
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0)
    throw run_error("cannot start {}: {}", command[0], last_system_error());
  const pid_t child = start(command, ends[1]);
  ::close(ends[1]);
  std::string text;
  std::array<char, 4096> piece{};
  for (ssize_t count = 0; (count = ::read(ends[0], piece.data(), piece.size())) > 0;)
    text.append(piece.data(), static_cast<std::size_t>(count));
  ::close(ends[0]);
  int status = 0;
  ::waitpid(child, &status, 0);
  return {exit_status_in(status), text};
}

}  // namespace shakedown
