// A daily cycle, plus the other inputs of the last few steps, plus noise. Repeating the last value
// does badly on it, and a model must remember to do well.
#pragma once

#include "harness/benchmark.hpp"

namespace shakedown::lstm {

class GeneratedSeries {
 public:
  explicit GeneratedSeries(const Settings& settings);

  [[nodiscard]] std::vector<std::string> columns() const;
  [[nodiscard]] std::int64_t rows() const { return rows_; }
  [[nodiscard]] std::int64_t blocks() const;
  [[nodiscard]] std::vector<float> block(std::int64_t index) const;

 private:
  [[nodiscard]] std::int64_t block_rows() const { return 1 + 65536 / inputs_; }

  std::uint64_t key_;
  std::int64_t inputs_;
  std::int64_t rows_;
};

std::string write_series(const Settings& settings, const Benchmark::Generation& request);

}  // namespace shakedown::lstm
