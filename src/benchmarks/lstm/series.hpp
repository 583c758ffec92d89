// A whole series as numbers, for any rank to read any window of. The ranks of a node each convert
// a part into a scratch file that all of them read; a series that fits is then kept in memory.
#pragma once

#include "benchmarks/lstm/source.hpp"
#include "data/raw_file.hpp"
#include "harness/trainer.hpp"

namespace shakedown::lstm {

// What makes each column's mean 0 and its deviation 1.
struct Scaling {
  std::vector<float> means;
  std::vector<float> deviations;
};

class Series {
 public:
  // Collective, as are the last two.
  Series(const TrainerContext& context, const Source& source);

  [[nodiscard]] std::size_t columns() const { return columns_; }
  // From the target's first value on.
  [[nodiscard]] Share rows() const { return rows_; }
  // The runs of rows whose target is not missing.
  [[nodiscard]] const std::vector<Share>& known() const { return known_; }

  // A missing value reads as the one before it, or as NaN if there is none.
  void read(Share rows, float* values) const;

  [[nodiscard]] Scaling scaling_of(Share rows);
  [[nodiscard]] std::uint64_t fingerprint();

 private:
  struct Part {
    RawFile file;
    Share rows = {};
    std::vector<float> before = {};  // each column's last value in the earlier parts
  };

  RawFile share_scratch_files(const TrainerContext& context);
  // Calls visit(first row, values) for this rank's share of `rows`.
  void scan(Share rows, const std::function<void(std::int64_t, std::span<const float>)>& visit);

  Communicator& ranks_;
  Communicator node_;
  std::size_t columns_;
  std::vector<Part> parts_;
  Share rows_;
  std::vector<Share> known_;
  std::vector<float> in_memory_;
};

}  // namespace shakedown::lstm
