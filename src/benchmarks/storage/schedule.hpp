// Which of a rank's readers may read what, and when. It keeps them within the prefetch and within
// the rank's buffers, and says when a batch is whole. Any thread may call it.
#pragma once

#include <deque>
#include <functional>
#include <mutex>

#include "benchmarks/storage/load.hpp"
#include "kernels/host_array.hpp"

namespace shakedown::storage {

// A reader's leave to make one read.
struct Turn {
  std::size_t reader;
  std::int64_t new_file;  // or -1 to go on with its own
  char* buffer;
};

class Schedule {
 public:
  // Both are called with the schedule locked.
  struct Listener {
    std::function<void(const Turn&)> on_turn;
    std::function<void(std::int64_t accelerator, std::int64_t batch)> on_batch;
  };

  // Reader i belongs to accelerator accelerators.begin + i / load.readers.
  // If it `lends_buffers`, they come back some time after their reads, so it needs more of them.
  Schedule(const Load& load, Share accelerators, Listener listener, bool lends_buffers);

  // The accelerators may now take their batches below `count`, each as it arrives.
  void release(std::int64_t count);
  // A read has completed so many samples. Its buffer is free again, unless that is null.
  void complete(std::size_t reader, std::int64_t samples, bool ends_file, char* buffer);
  void free_buffer(char* buffer);

  // In which a reader was held up for want of a buffer.
  [[nodiscard]] double starved_seconds() const { return starved_seconds_; }

 private:
  struct Reader {
    bool has_file = false;
    std::int64_t new_file = -1;
    std::int64_t first_sample = 0;  // of a file that arrives whole
    std::int64_t promised = 0;
  };

  struct Accelerator {
    std::int64_t files = 0;     // opened
    std::int64_t promised = 0;  // samples that have been read or are being read
    std::int64_t read = 0;
    std::int64_t batches = 0;           // that are whole
    std::deque<std::int64_t> filling;   // samples in each later batch
    std::deque<std::size_t> held_back;  // readers
  };

  void count_samples(std::size_t index, std::int64_t first, std::int64_t samples);
  void admit_readers(std::size_t index);
  void hand_out_buffers();

  const Load& load_;
  std::int64_t first_accelerator_;
  Listener listener_;
  std::int64_t samples_per_turn_;
  std::mutex mutex_;
  std::vector<Reader> readers_;
  std::vector<Accelerator> accelerators_;
  std::int64_t released_ = 0;
  HostArray<char> memory_;
  std::vector<char*> free_buffers_;
  std::deque<std::size_t> admitted_;  // readers that lack only a buffer
  std::optional<double> starved_since_;
  double starved_seconds_ = 0;
};

}  // namespace shakedown::storage
