#include "system/child_process.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <thread>

#include "base/error.hpp"
#include "system/interruption.hpp"

namespace shakedown {
namespace {

[[noreturn]] void become(const std::vector<std::string>& command) {
  // Out of the terminal's reach: its Ctrl-C would have mpirun kill the ranks before they save.
  ::setsid();
  ::prctl(PR_SET_PDEATHSIG, SIGTERM);
  if (const int nothing = ::open("/dev/null", O_RDWR | O_CLOEXEC); nothing >= 0) {
    ::dup2(nothing, STDIN_FILENO);
    ::dup2(nothing, STDOUT_FILENO);
  }
  std::vector<char*> words;
  words.reserve(command.size() + 1);
  for (const std::string& word : command) words.push_back(const_cast<char*>(word.c_str()));
  words.push_back(nullptr);
  ::execvp(words[0], words.data());
  print_message(fmt::format("cannot start {}: {}", command[0], last_system_error()));
  ::_exit(127);
}

}  // namespace

int run_child(const std::vector<std::string>& command) {
  const pid_t child = ::fork();
  if (child < 0) throw run_error("cannot start {}: {}", command[0], last_system_error());
  if (child == 0) become(command);
  int status = 0;
  for (bool told = false; ::waitpid(child, &status, WNOHANG) == 0;) {
    if (interruption_requested() && !std::exchange(told, true)) ::kill(child, SIGUSR1);
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
  }
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

}  // namespace shakedown
