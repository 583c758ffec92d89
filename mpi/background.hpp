// A thread that runs collectives while the main one computes. MPI's own non-blocking calls advance
// only while they are being waited for.
#pragma once

#include <condition_variable>
#include <deque>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>

namespace shakedown {

// One for the process: MPI allows one thread in it at a time, so every other collective first
// finishes what has been started here.
class Background {
 public:
  // Tasks run in the order in which they are started.
  void start(std::function<void()> task);
  [[nodiscard]] bool is_idle();
  // Throws the first task's error, if there was one.
  void finish() {
    if (has_started_) wait();
  }

 private:
  void wait();
  void work(const std::stop_token& stop);

  bool has_started_ = false;  // anything since the last wait; for the main thread only
  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::deque<std::function<void()>> tasks_;
  std::exception_ptr failure_;
  std::jthread worker_;
};

Background& background();

}  // namespace shakedown
