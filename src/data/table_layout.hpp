// How a table is written, worked out from the start of its file. docs/tables.md has the rules.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace shakedown {

// What the user has said about a file that is otherwise ambiguous.
struct TableHints {
  std::optional<bool> has_header;
  std::optional<char> decimal_mark;
};

struct TableLayout {
  std::filesystem::path path;
  bool is_libsvm = false;  // then the label is column 0, and index i is column i + 1
  char separator = ' ';
  char decimal_mark = '.';
  std::size_t columns = 0;  // 0 for LIBSVM, where only the whole file tells
  std::int64_t data_offset = 0;
  // The likeliest header first: a file may have a row of units or of groups as well.
  std::vector<std::vector<std::string>> headers;
  std::vector<bool> holds_text;  // by column
  // The same, but for columns that may be numbers in a spelling that the reader refuses.
  std::vector<bool> holds_words;
  // Each row seen ends in an empty cell, under no name.
  bool ends_with_separator = false;
  // The first column alone has no name, which is how pandas and R write their row labels.
  bool has_row_labels = false;

  [[nodiscard]] std::string name_of(std::size_t column) const;
  // "column 3" or "column 3 ("age")".
  [[nodiscard]] std::string describe(std::size_t column) const;
  // By name in any letter case, by number from 1, or "last".
  [[nodiscard]] std::size_t find_column(const std::string& wanted) const;
};

TableLayout inspect_table(const std::filesystem::path& path, const TableHints& hints = {});

}  // namespace shakedown
