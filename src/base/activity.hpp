// What this process is doing, and whether it is getting anywhere. The watchdog reads it.
#pragma once

#include <atomic>
#include <cstdint>
#include <mutex>
#include <string>
#include <utility>

namespace shakedown {

class Activity {
 public:
  // Loops that can run for long call this every few seconds or more often.
  void beat() { beats_.fetch_add(1, std::memory_order_relaxed); }
  [[nodiscard]] std::uint64_t beats() const { return beats_.load(std::memory_order_relaxed); }

  void enter(std::string phase) {
    const std::scoped_lock lock(mutex_);
    phase_ = std::move(phase);
    beat();
  }
  [[nodiscard]] std::string phase() const {
    const std::scoped_lock lock(mutex_);
    return phase_;
  }

  void set_waiting(bool for_other_ranks) {
    waiting_.store(for_other_ranks, std::memory_order_relaxed);
    beat();
  }
  [[nodiscard]] bool waiting() const { return waiting_.load(std::memory_order_relaxed); }

  // Extra time for a wait during which other ranks are known to have work of their own.
  void set_patience(double seconds) { patience_ = seconds; }
  [[nodiscard]] double patience() const { return patience_; }

 private:
  std::atomic<std::uint64_t> beats_ = 0;
  std::atomic<bool> waiting_ = false;
  std::atomic<double> patience_ = 0;
  mutable std::mutex mutex_;
  std::string phase_ = "starting";
};

inline Activity& activity() {
  static Activity instance;
  return instance;
}

}  // namespace shakedown
