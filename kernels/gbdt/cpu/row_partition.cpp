#include "kernels/gbdt/cpu/row_partition.hpp"

#include <algorithm>
#include <bit>

#include "kernels/gbdt/cpu/histogram_loops.hpp"
#include "kernels/parallel.hpp"

namespace shakedown::gbdt::cpu {
namespace {

constexpr std::size_t least_task_rows = 2048;
constexpr std::size_t most_task_rows = 16384;

int level_of(std::size_t node) { return static_cast<int>(std::bit_width(node + 1)) - 1; }
std::size_t list_of(std::size_t node) { return static_cast<std::size_t>(level_of(node)) % 2; }

// Fills `to` with left rows from the front and right rows from the back, and counts the former.
// Each row is written to both ends, which is cheaper than a branch that cannot be predicted.
std::size_t partition_rows(std::span<const RowGradient> rows, const std::uint8_t* column,
                           Router router, RowGradient* to) {
  RowGradient* left = to;
  RowGradient* right = to + rows.size();
#pragma GCC unroll 4
  for (const RowGradient& listed : rows) {
    __builtin_prefetch(column + (&listed)[list_lookahead].row);
    const RowGradient entry = listed;
    const std::size_t went_left = goes_left(router, column[entry.row]) ? 1 : 0;
    *left = entry;
    right[-1] = entry;
    left += went_left;
    right += went_left - 1;
  }
  return static_cast<std::size_t>(left - to);
}

}  // namespace

RowPartition::RowPartition(const BinnedData& data, int depth, int threads)
    : data_(data),
      depth_(depth),
      threads_(threads),
      ranges_(std::size_t{1} << depth),
      left_counts_(ranges_.size()) {
  for (auto& list : lists_)
    list = HostArray<RowGradient>(data.train.rows + list_lookahead, threads);
  for (int thread = 0; thread < threads; ++thread) scratch_.emplace_back(most_task_rows);
  ranges_[0] = {0, data.train.rows};
}

std::size_t RowPartition::bytes(std::size_t rows, int depth, int threads) {
  return (2 * rows + static_cast<std::size_t>(threads) * most_task_rows) * sizeof(RowGradient) +
         (std::size_t{1} << depth) * (sizeof(Range) + sizeof(std::int64_t));
}

std::span<const RowGradient> RowPartition::rows_of(std::size_t node) const {
  const Range range = ranges_[node];
  return lists_[list_of(node)].span().subspan(range.begin, range.end - range.begin);
}

std::int64_t RowPartition::all_rows_of(std::size_t node) const {
  if (node == 0) return data_.train.all_rows;
  const std::size_t parent = parent_of(node);
  return node % 2 == 1 ? left_counts_[parent] : all_rows_of(parent) - left_counts_[parent];
}

void RowPartition::add_tasks(std::size_t node, std::size_t step) {
  const auto rows = rows_of(node);
  for (std::size_t begin = 0; begin < rows.size(); begin += step) {
    tasks_.push_back({node, rows.subspan(begin, std::min(step, rows.size() - begin))});
  }
}

SharedValues RowPartition::split(Batch batch, std::span<const Node> tree) {
  if (cursors_.size() < batch.count) cursors_ = std::vector<Cursors>(batch.count);
  const std::size_t step = balanced_step(threads_, data_.train.rows * batch.count >> batch.level,
                                         least_task_rows, most_task_rows);
  tasks_.clear();
  for (std::size_t place = 0; place < batch.count; ++place) {
    const std::size_t node = batch.first + place;
    cursors_[place].left_end.store(ranges_[node].begin, std::memory_order_relaxed);
    cursors_[place].right_begin.store(ranges_[node].end, std::memory_order_relaxed);
    if (tree[node].state == NodeState::split) add_tasks(node, step);
  }

  RowGradient* children = lists_[1 - list_of(batch.first)].data();
  parallel_tasks(threads_, tasks_.size(), [&](std::size_t index, int thread) {
    const auto [node, rows] = tasks_[index];
    const Split split = tree[node].split;
    const auto feature = static_cast<std::size_t>(split.feature);
    const Router router = router_of(split, data_.features[feature].has_missing);
    const std::uint8_t* column = data_.train.column(feature);
    Cursors& cursors = cursors_[node - batch.first];
    if (rows.size() == rows_of(node).size()) {
      cursors.left_end += partition_rows(rows, column, router, children + ranges_[node].begin);
      return;
    }
    RowGradient* sorted = scratch_[static_cast<std::size_t>(thread)].data();
    const std::size_t left = partition_rows(rows, column, router, sorted);
    const std::size_t right = rows.size() - left;
    std::copy_n(sorted, left, children + cursors.left_end.fetch_add(left));
    std::copy_n(sorted + left, right, children + (cursors.right_begin -= right));
  });

  for (std::size_t place = 0; place < batch.count; ++place) {
    const std::size_t node = batch.first + place;
    const std::size_t middle = cursors_[place].left_end;
    ranges_[2 * node + 1] = {ranges_[node].begin, middle};
    ranges_[2 * node + 2] = {middle, ranges_[node].end};
    left_counts_[node] = static_cast<std::int64_t>(middle - ranges_[node].begin);
  }
  return {&left_counts_[batch.first], batch.count};
}

// The last level of splits is never partitioned: its rows are routed as their margins are updated.
void RowPartition::add_leaf_tasks(std::span<const Node> tree, std::size_t node, std::size_t step) {
  if (tree[node].state == NodeState::split && level_of(node) + 1 < depth_) {
    add_leaf_tasks(tree, 2 * node + 1, step);
    add_leaf_tasks(tree, 2 * node + 2, step);
  } else {
    add_tasks(node, step);
  }
}

void RowPartition::add_leaves(std::span<const Node> tree, float* margins) {
  tasks_.clear();
  add_leaf_tasks(tree, 0, most_task_rows);
  parallel_tasks(threads_, tasks_.size(), [&](std::size_t index, int) {
    const auto [node, rows] = tasks_[index];
    const bool is_split = tree[node].state == NodeState::split;
    const auto feature = static_cast<std::size_t>(tree[node].split.feature);
    const Router router = router_of(tree[node].split, data_.features[feature].has_missing);
    const std::uint8_t* column = data_.train.column(feature);
    const std::array values{tree[is_split ? 2 * node + 2 : node].value,
                            tree[is_split ? 2 * node + 1 : node].value};
    for (const RowGradient& entry : rows) {
      const std::uint32_t ahead = (&entry)[list_lookahead].row;
      __builtin_prefetch(column + ahead);
      __builtin_prefetch(margins + ahead, 1);
      margins[entry.row] += values[goes_left(router, column[entry.row]) ? 1 : 0];
    }
  });
}

}  // namespace shakedown::gbdt::cpu
