// Which training rows each node of the growing tree holds.
#pragma once

#include <array>
#include <atomic>
#include <span>
#include <vector>

#include "kernels/gbdt/binned_data.hpp"
#include "kernels/gbdt/ops.hpp"

namespace shakedown::gbdt::cpu {

// A node's rows are a range of one of two lists, and its children's are the same range of the
// other. Their order varies with the threads' timing, which integer sums cannot see.
class RowPartition {
 public:
  RowPartition(const BinnedData& data, int depth, int threads);

  // To be filled with every row before a tree starts.
  [[nodiscard]] RowGradient* root_list() { return lists_[0].data(); }

  [[nodiscard]] std::span<const RowGradient> rows_of(std::size_t node) const;
  // Its rows on all ranks. Valid once the counts from splitting its parent have been summed.
  [[nodiscard]] std::int64_t all_rows_of(std::size_t node) const;

  SharedValues split(Batch batch, std::span<const Node> tree);

  // Adds each leaf's value to the margins of its rows.
  void add_leaves(std::span<const Node> tree, float* margins);

  [[nodiscard]] static std::size_t bytes(std::size_t rows, int depth, int threads);

 private:
  struct Range {
    std::size_t begin = 0;
    std::size_t end = 0;
  };
  struct Task {
    std::size_t node;
    std::span<const RowGradient> rows;
  };
  struct Cursors {
    std::atomic<std::size_t> left_end;
    std::atomic<std::size_t> right_begin;
  };

  void add_tasks(std::size_t node, std::size_t step);
  void add_leaf_tasks(std::span<const Node> tree, std::size_t node, std::size_t step);

  const BinnedData& data_;
  int depth_;
  int threads_;
  std::array<HostArray<RowGradient>, 2> lists_;
  std::vector<Range> ranges_;                    // by node
  std::vector<std::int64_t> left_counts_;        // by node
  std::vector<Cursors> cursors_;                 // by place in the batch
  std::vector<HostArray<RowGradient>> scratch_;  // by thread
  std::vector<Task> tasks_;
};

}  // namespace shakedown::gbdt::cpu
