// The threads that read one epoch for a rank's accelerators.
#pragma once

#include <atomic>
#include <thread>

#include "benchmarks/storage/latencies.hpp"
#include "benchmarks/storage/schedule.hpp"

namespace shakedown::storage {

struct ReadTally {
  std::int64_t bytes = 0;
  Latencies opens;
  Latencies reads;
  double request_seconds = 0;         // of opens and reads, added up
  double busiest_thread_seconds = 0;  // of CPU time
  double starved_seconds = 0;

  void add(const ReadTally& other);
};

class Readers {
 public:
  // These are called on the readers' threads.
  struct Listener {
    std::function<void(std::int64_t accelerator, std::int64_t batch)> on_batch;
    std::function<void()> on_failure;
    // If set, it gets every block before that counts towards a batch, and frees it later.
    std::function<void(std::int64_t accelerator, std::span<char>)> on_block;
  };

  // Nothing is read until the schedule's first release.
  Readers(const Load& load, Share accelerators, int threads, Listener listener);
  Readers(const Readers&) = delete;
  Readers& operator=(const Readers&) = delete;
  ~Readers();

  Schedule& schedule() { return schedule_; }
  // Lets the reads in flight end, and starts no more.
  void stop();
  // After stop(). Throws the first reader's error, if there was one.
  ReadTally result();

 private:
  class Worker;

  const Load& load_;
  Share accelerators_;
  Listener listener_;
  std::atomic<bool> is_stopping_ = false;
  Schedule schedule_;
  std::vector<std::unique_ptr<Worker>> workers_;
};

}  // namespace shakedown::storage
