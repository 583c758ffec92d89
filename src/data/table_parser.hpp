// Turns a block of a table's text into numbers.
#pragma once

#include <span>
#include <vector>

#include "data/table_layout.hpp"
#include "data/text_file.hpp"

namespace shakedown {

constexpr std::size_t most_table_columns = std::size_t{1} << 22;

// Some consecutive rows. Values are finite, or NaN where they are missing.
struct TableChunk {
  std::size_t columns = 0;  // in LIBSVM, up to the last one that this chunk mentions
  std::vector<float> values;
  // LIBSVM only: the column of each value, and where each row's values end.
  std::vector<std::uint32_t> value_columns;
  std::vector<std::uint32_t> row_ends;
  std::int64_t offset = 0;
  std::vector<std::uint32_t> line_starts;  // from `offset`

  [[nodiscard]] std::size_t rows() const { return line_starts.size(); }
  [[nodiscard]] std::size_t bytes() const;
  // For error_at.
  [[nodiscard]] std::int64_t offset_of(std::size_t row) const { return offset + line_starts[row]; }
  // The row's first `spare.size()` columns, in the chunk itself or written to `spare`.
  [[nodiscard]] const float* row(std::size_t row, std::span<float> spare) const;
};

// Cells of the `ignored` columns may hold anything, and read as missing.
TableChunk parse_table_block(const TextBlock& block, const TableLayout& layout,
                             const std::vector<std::size_t>& ignored);

}  // namespace shakedown
