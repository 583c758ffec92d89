// A user's table, with the choice of its label and its features.
#pragma once

#include "data/table_reader.hpp"
#include "harness/parameters.hpp"
#include "kernels/gbdt/math.hpp"

namespace shakedown::gbdt {

// Made from the start of the file alone, so every rank comes to the same one.
class LabelledTable {
 public:
  // `parameter` is "train" or "test".
  LabelledTable(const Settings& settings, const std::string& parameter);

  [[nodiscard]] const TableLayout& layout() const { return layout_; }
  [[nodiscard]] const std::vector<std::size_t>& ignored() const { return ignored_; }
  [[nodiscard]] const TableGlimpse& glimpse() const { return glimpse_; }

  // Of a table with that many columns, which in LIBSVM only the whole file tells.
  [[nodiscard]] std::vector<std::size_t> feature_columns(std::size_t columns) const;

  [[nodiscard]] float label_of(const float* row) const {
    return has_signed_labels_ ? (row[target_] + 1) / 2 : row[target_];
  }
  void check_labels(const TableChunk& chunk) const;

  // Throws unless this table's features are those of `train`.
  void check_matches(const LabelledTable& train) const;

 private:
  [[nodiscard]] float raw_label(const TableChunk& chunk, std::size_t row) const;

  TableLayout layout_;
  Objective objective_;
  std::size_t target_ = 0;
  std::vector<std::size_t> ignored_;
  TableGlimpse glimpse_;
  bool has_signed_labels_ = false;  // -1 and 1, as LIBSVM files often have
};

}  // namespace shakedown::gbdt
