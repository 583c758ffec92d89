// The loops that add rows to a thread's table of packed sums. A core does about one addition to
// memory per cycle, so the loops win by doing fewer additions and by never waiting for a row.
#pragma once

#include <span>

#include "kernels/gbdt/cpu/packed_sums.hpp"

namespace shakedown::gbdt::cpu {

// Entries from one feature to the next in a table: at least `codes`, and an odd number of cache
// lines, so that the same bin of many features does not crowd one cache set.
std::size_t table_stride(std::size_t codes);

struct Table {
  std::int64_t* sums;  // [feature][stride]
  std::size_t stride;
};

// Row lists are read this far past their end, to prefetch.
constexpr std::size_t list_lookahead = 128;

// Adds the listed rows of `codes` ([row][row_stride]) for `features` rounded up to a multiple of 4.
void add_rows(Table table, const std::uint8_t* codes, std::size_t row_stride, std::size_t features,
              std::span<const RowGradient> rows);

struct Column {
  const std::uint8_t* codes;
  std::size_t code_count;
  std::int64_t* sums;
};

void pack_gradients(std::span<const RowGradient> rows, std::int64_t* packed);

// Adds consecutive rows of any number of columns.
void add_columns(std::span<const Column> columns, std::span<const std::int64_t> gradients);

// The same for two columns with one addition a row, through a table of both codes. `pair_table`
// has most_pair_codes zeros, before and after.
constexpr std::size_t most_pair_codes = std::size_t{66} * 66;
void add_column_pair(Column first, Column second, std::span<const std::int64_t> gradients,
                     std::int64_t* pair_table);

}  // namespace shakedown::gbdt::cpu
