// The samples of a series: each is a row whose target is known, and the window of rows before it.
#pragma once

#include "benchmarks/lstm/series.hpp"
#include "data/batch_feed.hpp"

namespace shakedown::lstm {

class Windows {
 public:
  // Those whose targets are among `rows`.
  Windows(const Series& series, Share rows, std::int64_t window);

  [[nodiscard]] std::int64_t size() const { return runs_.empty() ? 0 : runs_.back().count_to_end; }

  // A rank's share of the batch of windows `order(place)`, for those `places`. Values are scaled,
  // and the reference prediction is the last value.
  [[nodiscard]] Batch batch(Share places, const std::function<std::int64_t(std::int64_t)>& order,
                            const Scaling& scaling, int rank, int ranks) const;

 private:
  struct Run {
    std::int64_t end;
    std::int64_t count_to_end;
  };

  const Series& series_;
  std::int64_t window_;
  std::vector<Run> runs_;
};

}  // namespace shakedown::lstm
