#include "kernels/gbdt/cpu/histogram_builder.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <optional>
#include <thread>

#include "kernels/parallel.hpp"

namespace shakedown::gbdt::cpu {
namespace {

// A task covers this many features, so a thread's table is small however wide the data is.
constexpr std::size_t block_features = 128;
// Threads that share a node add to its histogram a stripe at a time, each under its own lock.
constexpr std::size_t stripe_features = 16;
// Their packed gradients stay in the L2 cache while the columns go by.
constexpr std::size_t root_tile_rows = 32768;

// Rows never straddle more cache lines than they must.
std::size_t row_stride_of(std::size_t features) {
  return features < 64 ? std::bit_ceil(std::max<std::size_t>(features, 4))
                       : round_up<std::size_t>(features, 64);
}

std::size_t table_entries(std::size_t features, std::size_t stride) {
  return std::min(block_features, round_up<std::size_t>(features, 4)) * stride;
}

std::size_t most_codes_of(const BinnedData& data) {
  return std::ranges::max(data.features, {}, &FeatureBins::codes).codes();
}

// Turns one feature's table into running sums, adds them to the histogram and clears the table.
template <bool First>
void flush_feature(std::int64_t* table, std::size_t codes, BuiltHistogram to, std::size_t offset) {
  const auto write = [](std::int64_t& entry, std::int64_t sum) {
    entry = First ? sum : entry + sum;
  };
  std::int64_t running = 0;
  if (to.h == nullptr) {
#pragma GCC unroll 4
    for (std::size_t code = 0; code < codes; ++code) {
      running += table[code];
      write(to.g[offset + code], running);
    }
  } else {
    for (std::size_t code = 0; code < codes; ++code) {
      running += table[code];
      write(to.g[offset + code], packed_g(running));
      write(to.h[offset + code], packed_h(running));
    }
  }
  std::fill_n(table, codes, 0);
}

}  // namespace

HistogramBuilder::HistogramBuilder(const BinnedData& data, const Rules& rules, int threads)
    : data_(data),
      threads_(threads),
      offsets_(histogram_offsets(data.features)),
      stride_(table_stride(most_codes_of(data))),
      row_stride_(row_stride_of(data.features.size())) {
  for (int thread = 0; thread < threads; ++thread) {
    scratch_.push_back({HostArray<std::int64_t>(table_entries(data.features.size(), stride_)),
                        HostArray<std::int64_t>(most_pair_codes),
                        HostArray<std::int64_t>(std::min(root_tile_rows, data.train.rows))});
  }
  if (rules.depth > 1) copy_to_rows();
  find_spread_features();
}

std::size_t HistogramBuilder::bytes(std::size_t rows, std::size_t features,
                                    std::size_t codes_per_feature, int depth, int threads) {
  const std::size_t scratch = table_entries(features, table_stride(codes_per_feature)) +
                              most_pair_codes + std::min(root_tile_rows, rows);
  return (depth > 1 ? rows * row_stride_of(features) : 0) +
         static_cast<std::size_t>(threads) * scratch * sizeof(std::int64_t);
}

void HistogramBuilder::copy_to_rows() {
  row_codes_ = HostArray<std::uint8_t>(data_.train.rows * row_stride_, threads_);
  constexpr std::size_t tile_rows = 128;
  const auto copy = [&](std::size_t begin, std::size_t end, int) {
    const std::size_t row_stride = row_stride_;
    for (std::size_t tile = begin; tile < end; tile += tile_rows) {
      const std::size_t count = std::min(tile_rows, end - tile);
      for (std::size_t feature = 0; feature < data_.features.size(); ++feature) {
        const std::uint8_t* from = data_.train.column(feature) + tile;
        std::uint8_t* to = row_codes_.data() + tile * row_stride + feature;
        __builtin_prefetch(from + tile_rows);
        __builtin_prefetch(from + tile_rows + 64);
#pragma GCC unroll 8
        for (std::size_t row = 0; row < count; ++row) to[row * row_stride] = from[row];
      }
    }
  };
  parallel_ranges(threads_, data_.train.rows, 32 * tile_rows, copy);
}

// Additions to one entry wait for each other, so a table of pairs suits only features without a
// common code. The first rows are evidence enough: the choice affects speed alone.
void HistogramBuilder::find_spread_features() {
  const std::size_t rows = std::min<std::size_t>(data_.train.rows, 1024);
  for (std::size_t feature = 0; feature < data_.features.size(); ++feature) {
    std::array<std::size_t, most_codes> counts{};
    for (std::size_t row = 0; row < rows; ++row) ++counts[data_.train.column(feature)[row]];
    spread_.push_back(std::ranges::max(counts) * 5 <= rows * 2);
  }
}

std::size_t HistogramBuilder::last_feature(const Task& task) const {
  return std::min(task.first_feature + block_features, data_.features.size());
}

void HistogramBuilder::build(std::span<const BuildJob> jobs) {
  const std::size_t features = data_.features.size();
  std::size_t work = 0;
  for (const BuildJob& job : jobs) work += job.rows.size() * divide_up(features, block_features);
  const std::size_t step = balanced_step(threads_, work, 2048, most_packed_rows / 2);

  tasks_.clear();
  for (std::size_t job = 0; job < jobs.size(); ++job) {
    const std::size_t rows = jobs[job].rows.size();
    // A node with no rows on this rank still needs its zeros written.
    const std::size_t pieces = std::max<std::size_t>(1, divide_up(rows, step));
    for (std::size_t piece = 0; piece < pieces; ++piece) {
      for (std::size_t feature = 0; feature < features; feature += block_features) {
        tasks_.push_back({job, rows * piece / pieces, rows * (piece + 1) / pieces, feature});
      }
    }
  }
  const std::size_t stripes = jobs.size() * divide_up(features, stripe_features);
  if (stripes_.size() < stripes) stripes_ = std::vector<std::atomic<Stripe>>(stripes);
  for (std::size_t i = 0; i < stripes; ++i) {
    stripes_[i].store(Stripe::unwritten, std::memory_order_relaxed);
  }

  parallel_tasks(threads_, tasks_.size(), [&](std::size_t index, int thread) {
    const Task& task = tasks_[index];
    const BuildJob& job = jobs[task.job];
    Scratch& scratch = scratch_[static_cast<std::size_t>(thread)];
    if (job.is_root) {
      add_root_rows(job, task, scratch);
    } else {
      add_rows({scratch.table.data(), stride_}, row_codes_.data() + task.first_feature, row_stride_,
               last_feature(task) - task.first_feature,
               job.rows.subspan(task.begin, task.end - task.begin));
    }
    flush(job, task, thread);
  });
}

void HistogramBuilder::add_root_rows(const BuildJob& job, const Task& task,
                                     Scratch& scratch) const {
  static_assert(root_tile_rows >= most_packed_rows / 2);
  const auto gradients = scratch.gradients.span().first(task.end - task.begin);
  pack_gradients(job.rows.subspan(task.begin, gradients.size()), gradients.data());

  std::vector<Column> singles;
  std::optional<Column> waiting;
  for (std::size_t feature = task.first_feature; feature < last_feature(task); ++feature) {
    const Column column{data_.train.column(feature) + task.begin, data_.features[feature].codes(),
                        scratch.table.data() + (feature - task.first_feature) * stride_};
    // Folding a table of pairs has to cost less than the additions that it saves.
    const std::size_t pair_codes = column.code_count * column.code_count;
    if (!spread_[feature] || pair_codes > std::min(most_pair_codes, gradients.size())) {
      singles.push_back(column);
    } else if (waiting) {
      add_column_pair(*waiting, column, gradients, scratch.pair_table.data());
      waiting.reset();
    } else {
      waiting = column;
    }
  }
  if (waiting) singles.push_back(*waiting);
  add_columns(singles, gradients);
}

void HistogramBuilder::flush(const BuildJob& job, const Task& task, int thread) {
  const std::size_t features = last_feature(task) - task.first_feature;
  const std::size_t stripes = divide_up(features, stripe_features);
  std::int64_t* table = scratch_[static_cast<std::size_t>(thread)].table.data();
  std::atomic<Stripe>* locks =
      &stripes_[task.job * divide_up(data_.features.size(), stripe_features) +
                task.first_feature / stripe_features];
  for (std::size_t turn = 0; turn < stripes; ++turn) {
    // Threads start at different stripes, and so seldom meet.
    const std::size_t stripe = (turn + static_cast<std::size_t>(thread)) % stripes;
    Stripe state = Stripe::busy;
    while ((state = locks[stripe].exchange(Stripe::busy, std::memory_order_acquire)) ==
           Stripe::busy) {
      std::this_thread::yield();
    }
    const auto write = state == Stripe::unwritten ? flush_feature<true> : flush_feature<false>;
    const std::size_t end = std::min(features, (stripe + 1) * stripe_features);
    for (std::size_t i = stripe * stripe_features; i < end; ++i) {
      const std::size_t* offset = &offsets_[task.first_feature + i];
      write(table + i * stride_, offset[1] - offset[0], job.histogram, offset[0]);
    }
    locks[stripe].store(Stripe::written, std::memory_order_release);
  }
  // add_rows also counted the padding after the last feature, whose code is 0.
  for (std::size_t i = features; i % 4 != 0; ++i) table[i * stride_] = 0;
}

}  // namespace shakedown::gbdt::cpu
