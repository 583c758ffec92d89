#include "system/interruption.hpp"

#include <atomic>
#include <csignal>
#include <initializer_list>

namespace shakedown {
namespace {

std::atomic<bool> requested = false;

}  // namespace

void catch_interruptions() {
  for (const int signal : {SIGUSR1, SIGTERM, SIGINT}) {
    struct sigaction action{};
    action.sa_handler = [](int) { requested = true; };
    action.sa_flags = SA_RESTART | (signal == SIGINT ? static_cast<int>(SA_RESETHAND) : 0);
    ::sigaction(signal, &action, nullptr);
  }
}

bool interruption_requested() { return requested; }

}  // namespace shakedown
