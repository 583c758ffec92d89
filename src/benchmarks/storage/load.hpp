// What one epoch asks of the storage.
#pragma once

#include "benchmarks/storage/data_set.hpp"
#include "data/shuffle.hpp"

namespace shakedown::storage {

enum class Io : std::uint8_t { direct, buffered, none };

struct Load {
  const DataSet* data;
  std::int64_t accelerators;  // of the whole job
  std::int64_t batch;
  std::int64_t steps;
  double step_seconds;
  std::int64_t readers;   // of each accelerator
  std::int64_t prefetch;  // batches
  std::size_t transfer_bytes;
  std::size_t buffer_bytes;
  Io io;
  bool uses_uring;
  bool verifies;
  double read_delay_seconds;  // for --inject
  std::uint64_t shuffle_key;

  // Records arrive one by one from such files; any other file arrives whole.
  [[nodiscard]] bool streams() const {
    return data->format == "tfrecord" && data->samples_per_file > 1;
  }

  // The most that an accelerator may open: those that it needs, and one for each other reader.
  [[nodiscard]] std::int64_t files_of_accelerator() const {
    const std::int64_t needed = divide_up(steps * batch, data->samples_per_file);
    return std::min(data->files / accelerators, needed + (streams() ? readers - 1 : 0));
  }

  [[nodiscard]] std::int64_t file_of(std::int64_t accelerator, std::int64_t turn) const {
    return Shuffle(data->files, shuffle_key)[turn * accelerators + accelerator];
  }
};

}  // namespace shakedown::storage
