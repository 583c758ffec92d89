// Builds the histograms of a batch of nodes on all threads.
#pragma once

#include <atomic>
#include <span>
#include <vector>

#include "kernels/gbdt/binned_data.hpp"
#include "kernels/gbdt/cpu/histogram_loops.hpp"

namespace shakedown::gbdt::cpu {

struct BuildJob {
  std::span<const RowGradient> rows;
  BuiltHistogram histogram;
  bool is_root = false;  // so `rows` is every row, in order
};

class HistogramBuilder {
 public:
  HistogramBuilder(const BinnedData& data, const Rules& rules, int threads);

  void build(std::span<const BuildJob> jobs);

  [[nodiscard]] static std::size_t bytes(std::size_t rows, std::size_t features,
                                         std::size_t codes_per_feature, int depth, int threads);

 private:
  struct Task {
    std::size_t job;
    std::size_t begin;
    std::size_t end;
    std::size_t first_feature;
  };
  struct Scratch {
    HostArray<std::int64_t> table;
    HostArray<std::int64_t> pair_table;
    HostArray<std::int64_t> gradients;
  };
  enum class Stripe : std::uint8_t { unwritten, busy, written };

  void copy_to_rows();
  void find_spread_features();
  void add_root_rows(const BuildJob& job, const Task& task, Scratch& scratch) const;
  void flush(const BuildJob& job, const Task& task, int thread);
  [[nodiscard]] std::size_t last_feature(const Task& task) const;

  const BinnedData& data_;
  int threads_;
  std::vector<std::size_t> offsets_;
  std::size_t stride_;
  std::size_t row_stride_;
  HostArray<std::uint8_t> row_codes_;  // [row][row_stride_], for nodes whose rows lie far apart
  std::vector<bool> spread_;           // by feature: no one code is common
  std::vector<Scratch> scratch_;       // by thread
  std::vector<Task> tasks_;
  std::vector<std::atomic<Stripe>> stripes_;  // [job][stripe of features]
};

}  // namespace shakedown::gbdt::cpu
