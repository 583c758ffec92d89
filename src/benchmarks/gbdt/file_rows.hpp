// A rank's part of a user's table, held in memory until it has been binned.
#pragma once

#include <optional>

#include "benchmarks/gbdt/labelled_table.hpp"
#include "benchmarks/gbdt/row_source.hpp"

namespace shakedown::gbdt {

class FileRows final : public RowSource {
 public:
  // On all ranks. Validation rows are given the number of `features` that training found.
  FileRows(Communicator& ranks, LabelledTable table, int threads,
           std::optional<std::size_t> features = std::nullopt);

  [[nodiscard]] const LabelledTable& table() const { return table_; }

  [[nodiscard]] Share share() const override { return share_; }
  [[nodiscard]] std::int64_t all_rows() const override { return all_rows_; }
  [[nodiscard]] std::size_t features() const override { return features_; }
  void read(std::size_t first, std::span<float> labels, float* values) const override;
  [[nodiscard]] std::vector<std::int64_t> find_missing(int threads) const override;
  [[nodiscard]] std::size_t held_bytes() const override;

 private:
  [[nodiscard]] bool last_column_has_values() const;

  LabelledTable table_;
  std::vector<TableChunk> chunks_;
  std::vector<std::size_t> chunk_starts_{0};  // in rows; the last entry is their number
  Share share_;
  std::int64_t all_rows_ = 0;
  std::size_t columns_ = 0;
  std::vector<std::size_t> feature_columns_;  // features past its end are missing
  std::size_t features_ = 0;
};

}  // namespace shakedown::gbdt
