// The examples to train and test on, from files or the generator, as a rank's batches.
#pragma once

#include "benchmarks/recsys/key_map.hpp"

namespace shakedown::recsys {

class Clicks {
 public:
  // Reads only the start of a file.
  Clicks(const Settings& settings, int ranks);

  [[nodiscard]] const std::vector<KeyMap>& maps() const { return maps_; }
  [[nodiscard]] std::int64_t steps() const { return steps_; }
  [[nodiscard]] std::uint64_t fingerprint() const { return fingerprint_; }
  [[nodiscard]] double batch_bytes() const;
  // That the start of a file takes while it is being read.
  [[nodiscard]] double start_bytes() const { return start_bytes_; }

  // Without end: a file starts again after its last batch, which may be short.
  [[nodiscard]] BatchSource training_batches(int rank) const;
  [[nodiscard]] BatchSource test_batches(int rank) const;

 private:
  [[nodiscard]] ExampleReader open_training() const;
  [[nodiscard]] Prefetcher<Batch>::Task task_for(Stretch stretch, int rank) const;

  const Settings& settings_;
  int ranks_;
  std::int64_t batch_;
  std::vector<KeyMap> maps_;
  std::int64_t test_rows_ = 0;
  std::int64_t held_out_ =
      0;  // the first rows of the training file, if there is no other to test on
  std::int64_t steps_ = 0;
  std::uint64_t fingerprint_ = 0;
  double start_bytes_ = 0;
};

}  // namespace shakedown::recsys
