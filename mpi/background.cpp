#include "mpi/background.hpp"

#include <utility>

namespace shakedown {

void Background::start(std::function<void()> task) {
  if (!worker_.joinable())
    worker_ = std::jthread([this](const std::stop_token& stop) { work(stop); });
  has_started_ = true;
  const std::scoped_lock lock(mutex_);
  tasks_.push_back(std::move(task));
  changed_.notify_all();
}

bool Background::is_idle() {
  const std::scoped_lock lock(mutex_);
  return tasks_.empty();
}

void Background::wait() {
  has_started_ = false;
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return tasks_.empty(); });
  if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
}

void Background::work(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (changed_.wait(lock, stop, [&] { return !tasks_.empty(); })) {
    const std::function<void()> task = std::move(tasks_.front());
    lock.unlock();
    std::exception_ptr failure;
    try {
      task();
    } catch (...) {
      failure = std::current_exception();
    }
    lock.lock();
    if (!failure_) failure_ = failure;
    tasks_.pop_front();
    changed_.notify_all();
  }
}

Background& background() {
  static Background instance;
  return instance;
}

}  // namespace shakedown
