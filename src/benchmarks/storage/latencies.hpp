// A histogram of durations, from 1 us up, with 16 steps to each doubling.
#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "mpi/communicator.hpp"

namespace shakedown::storage {

class Latencies {
 public:
  void add(double seconds) {
    const double step = steps_per_doubling * std::log2(std::max(seconds * 1e6, 1.0));
    ++counts_[std::min(static_cast<std::size_t>(step), counts_.size() - 1)];
  }
  void add(const Latencies& other) {
    std::ranges::transform(counts_, other.counts_, counts_.begin(), std::plus());
  }
  void add_up_over(Communicator& ranks) {
    ranks.all_reduce(SharedValues{counts_.data(), counts_.size()}, Combine::sum);
  }

  // Within 2.2%. NaN if there are none.
  [[nodiscard]] double percentile(double share) const {
    const double wanted = std::ceil(share * static_cast<double>(std::accumulate(
                                                counts_.begin(), counts_.end(), std::int64_t{0})));
    double seen = 0;
    for (std::size_t step = 0; step < counts_.size() && wanted > 0; ++step) {
      seen += static_cast<double>(counts_[step]);
      if (seen >= wanted)
        return 1e-6 * std::exp2((static_cast<double>(step) + 0.5) / steps_per_doubling);
    }
    return NAN;
  }

 private:
  static constexpr std::size_t steps_per_doubling = 16;
  std::vector<std::int64_t> counts_ = std::vector<std::int64_t>(30 * steps_per_doubling);
};

}  // namespace shakedown::storage
