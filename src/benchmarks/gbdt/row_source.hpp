// One rank's share of the raw rows, from a file or from the generator.
#pragma once

#include <span>
#include <vector>

#include "mpi/communicator.hpp"

namespace shakedown::gbdt {

class RowSource {
 public:
  RowSource() = default;
  RowSource(const RowSource&) = delete;
  RowSource& operator=(const RowSource&) = delete;
  virtual ~RowSource() = default;

  // This rank's rows, numbered within all_rows().
  [[nodiscard]] virtual Share share() const = 0;
  [[nodiscard]] virtual std::int64_t all_rows() const = 0;
  [[nodiscard]] virtual std::size_t features() const = 0;
  [[nodiscard]] std::size_t rows() const { return static_cast<std::size_t>(share().size()); }

  // Fills `labels` and `values` ([row][feature]) from this rank's row `first` on. Any thread may.
  virtual void read(std::size_t first, std::span<float> labels, float* values) const = 0;

  // By feature: 1 if a value may be missing in any rank's rows, as far as this rank can tell.
  [[nodiscard]] virtual std::vector<std::int64_t> find_missing(int threads) const = 0;

  [[nodiscard]] virtual std::size_t held_bytes() const { return 0; }
};

}  // namespace shakedown::gbdt
