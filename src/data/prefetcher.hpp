// The one prefetch pipeline: workers prepare items ahead of a consumer, which gets them in order.
#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <future>
#include <mutex>
#include <optional>
#include <thread>
#include <utility>
#include <vector>

#include "base/activity.hpp"
#include "base/stopwatch.hpp"

namespace shakedown {

template <class Item>
class Prefetcher {
 public:
  // Prepares one item. Several run at once.
  using Task = std::function<Item()>;
  // Does the part of the work that has an order, such as reading a file, and returns the rest, or
  // an empty task at the end. One runs at a time.
  using Source = std::function<Task()>;

  // No more than `depth` items are ready or being prepared at any moment.
  Prefetcher(Source source, int workers, std::size_t depth)
      : source_(std::move(source)), depth_(depth) {
    for (int i = 0; i < workers; ++i) {
      workers_.emplace_back([this](const std::stop_token& stop) { work(stop); });
    }
  }

  Prefetcher(const Prefetcher&) = delete;
  Prefetcher& operator=(const Prefetcher&) = delete;
  // All are told before any is joined: one may be queued behind another that is waiting for room.
  ~Prefetcher() {
    for (std::jthread& worker : workers_) worker.request_stop();
  }

  // Nothing at the end. An exception from the source or a task is thrown here, in its turn.
  std::optional<Item> next() {
    const Stopwatch clock;
    std::unique_lock lock(queue_mutex_);
    changed_.wait(lock, [&] { return !queue_.empty() || ended_; });
    if (queue_.empty()) return std::nullopt;
    std::future<Item> oldest = std::move(queue_.front());
    lock.unlock();
    oldest.wait();
    lock.lock();
    queue_.pop_front();
    changed_.notify_all();
    wait_seconds_ += clock.seconds();
    activity().beat();
    return oldest.get();
  }

  // While it is held no new item is begun, so that untimed work does not put it ahead.
  void hold(bool is_held) {
    const std::scoped_lock lock(queue_mutex_);
    if (std::exchange(is_held_, is_held) && !is_held) changed_.notify_all();
  }

  [[nodiscard]] bool is_ready() {
    const std::scoped_lock lock(queue_mutex_);
    return !queue_.empty() &&
           queue_.front().wait_for(std::chrono::seconds(0)) == std::future_status::ready;
  }

  // How long no work could start because the consumer was behind.
  [[nodiscard]] double full_seconds() {
    const std::scoped_lock lock(queue_mutex_);
    return full_seconds_ + (blocked_ ? blocked_->seconds() : 0);
  }

  // How long the consumer has waited.
  [[nodiscard]] double wait_seconds() const { return wait_seconds_; }

 private:
  void work(const std::stop_token& stop) {
    while (auto task = claim(stop)) (*task)();
  }

  std::optional<std::packaged_task<Item()>> claim(const std::stop_token& stop) {
    const std::scoped_lock turn(source_mutex_);
    std::unique_lock lock(queue_mutex_);
    blocked_.emplace();
    changed_.wait(lock, stop, [&] { return (queue_.size() < depth_ && !is_held_) || ended_; });
    full_seconds_ += std::exchange(blocked_, std::nullopt)->seconds();
    if (ended_ || stop.stop_requested()) return std::nullopt;
    lock.unlock();
    Task task;
    bool failed = false;
    try {
      task = source_();
    } catch (...) {
      task = [failure = std::current_exception()]() -> Item { std::rethrow_exception(failure); };
      failed = true;
    }
    lock.lock();
    ended_ = failed || !task;
    changed_.notify_all();
    if (!task) return std::nullopt;
    std::packaged_task<Item()> packaged(std::move(task));
    queue_.push_back(packaged.get_future());
    return packaged;
  }

  Source source_;
  std::size_t depth_;
  std::mutex source_mutex_;
  std::mutex queue_mutex_;
  std::condition_variable_any changed_;
  std::deque<std::future<Item>> queue_;
  bool ended_ = false;
  double wait_seconds_ = 0;
  double full_seconds_ = 0;
  std::optional<Stopwatch> blocked_;
  bool is_held_ = false;
  std::vector<std::jthread> workers_;  // last, so that they stop before the rest is destroyed
};

}  // namespace shakedown
