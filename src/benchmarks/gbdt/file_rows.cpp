#include "benchmarks/gbdt/file_rows.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>

#include "kernels/parallel.hpp"
#include "system/usage.hpp"

namespace shakedown::gbdt {

FileRows::FileRows(Communicator& ranks, LabelledTable table, int threads,
                   std::optional<std::size_t> features)
    : table_(std::move(table)) {
  const TableLayout& layout = table_.layout();
  ranks.together([&] {
    TableReader reader(layout, table_.ignored(), ranks.rank(), ranks.size(), threads);
    while (auto chunk = reader.next()) {
      if (chunk->rows() == 0) continue;
      table_.check_labels(*chunk);
      columns_ = std::max(columns_, chunk->columns);
      chunk_starts_.push_back(chunk_starts_.back() + chunk->rows());
      chunks_.push_back(std::move(*chunk));
    }
  });
  release_freed_memory();  // the text's, which lies in gaps between the chunks
  const auto rows = static_cast<std::int64_t>(chunk_starts_.back());
  share_.begin = ranks.sum_before(rows);
  share_.end = share_.begin + rows;
  all_rows_ = ranks.all_reduce(rows, Combine::sum);
  columns_ =
      static_cast<std::size_t>(ranks.all_reduce(static_cast<std::int64_t>(columns_), Combine::max));

  const bool drop_last = layout.ends_with_separator && !ranks.any(last_column_has_values());
  feature_columns_ = table_.feature_columns(drop_last ? columns_ - 1 : columns_);
  features_ = features.value_or(feature_columns_.size());
  if (features_ == 0) {
    throw AgreedError(input_error("{}: there are labels but no features", layout.path.string()));
  }
  feature_columns_.resize(std::min(features_, feature_columns_.size()));
}

bool FileRows::last_column_has_values() const {
  return std::ranges::any_of(chunks_, [&](const TableChunk& chunk) {
    for (std::size_t row = 0; row < chunk.rows(); ++row) {
      if (!std::isnan(chunk.row(row, {})[columns_ - 1])) return true;
    }
    return false;
  });
}

void FileRows::read(std::size_t first, std::span<float> labels, float* values) const {
  std::vector<float> spare(table_.layout().is_libsvm ? feature_columns_.size() + 1 : 0);
  auto chunk = static_cast<std::size_t>(std::ranges::upper_bound(chunk_starts_, first) -
                                        chunk_starts_.begin() - 1);
  for (std::size_t i = 0; i < labels.size(); ++i) {
    if (first + i == chunk_starts_[chunk + 1]) ++chunk;
    const float* row = chunks_[chunk].row(first + i - chunk_starts_[chunk], spare);
    labels[i] = table_.label_of(row);
    for (const std::size_t column : feature_columns_) *values++ = row[column];
    values = std::fill_n(values, features_ - feature_columns_.size(), NAN);
  }
}

std::vector<std::int64_t> FileRows::find_missing(int threads) const {
  std::vector<std::int64_t> found(features_);
  parallel_ranges(threads, rows(), 1024, [&](std::size_t begin, std::size_t end, int) {
    std::vector<float> values(features_);
    std::vector<std::int32_t> missing(features_);
    for (std::size_t row = begin; row < end; ++row) {
      float label = 0;
      read(row, {&label, 1}, values.data());
      for (std::size_t i = 0; i < values.size(); ++i) missing[i] |= std::isnan(values[i]) ? 1 : 0;
    }
    for (std::size_t i = 0; i < missing.size(); ++i) {
      const std::atomic_ref shared(found[i]);
      if (missing[i] > shared.load(std::memory_order_relaxed)) shared = 1;
    }
    activity().beat();
  });
  return found;
}

std::size_t FileRows::held_bytes() const {
  std::size_t bytes = 0;
  for (const TableChunk& chunk : chunks_) bytes += chunk.bytes();
  return bytes;
}

}  // namespace shakedown::gbdt
