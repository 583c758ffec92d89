#include "data/table_parser.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>

#include "base/text.hpp"
#include "data/cells.hpp"

namespace shakedown {
namespace {

class BlockParser {
 public:
  BlockParser(const TextBlock& block, const TableLayout& layout,
              const std::vector<std::size_t>& ignored)
      : block_(block),
        layout_(layout),
        ignored_(layout.columns),
        text_end_(block.text.data() + block.text.size()) {
    for (const std::size_t column : ignored) ignored_[column] = 1;
    chunk_.columns = layout.columns;
    chunk_.offset = block.offset;
  }

  TableChunk run() && {
    for (line_ = block_.text.data(); line_ != text_end_;) {
      if (is_line_end(*line_)) {
        ++line_;
      } else if (is_comment(line_)) {
        line_ = std::find_if(line_, text_end_, is_line_end);
      } else {
        line_ = layout_.is_libsvm ? parse_libsvm_line() : parse_delimited_line();
      }
    }
    chunk_.values.shrink_to_fit();
    chunk_.value_columns.shrink_to_fit();
    return std::move(chunk_);
  }

 private:
  [[noreturn]] void fail(std::string_view cause) const {
    throw error_at(layout_.path, block_.offset + (line_ - block_.text.data()), cause);
  }

  void keep_line() {
    chunk_.line_starts.push_back(static_cast<std::uint32_t>(line_ - block_.text.data()));
  }

  [[nodiscard]] std::string remedy_for(std::string_view cell, std::size_t column) const {
    const char other_mark = layout_.decimal_mark == '.' ? ',' : '.';
    std::string digits(cell);
    std::erase_if(digits, [](char byte) {
      return byte == '.' || byte == ',' || byte == '\'' || byte == ' ' || byte < 0;
    });
    float number = 0;
    if (read_cell(digits, '.', number) == CellKind::number) {
      const bool has_other = cell.find(other_mark) != std::string_view::npos;
      return fmt::format(". Write plain digits with no thousands separators{}",
                         has_other
                             ? fmt::format("; this file's decimal mark is '{}' (see --decimal)",
                                           layout_.decimal_mark)
                             : "");
    }
    if (layout_.is_libsvm || !layout_.holds_text[column]) return "";
    return fmt::format(". This column holds text: code it as numbers, or add --ignore {}",
                       column + 1);
  }

  [[nodiscard]] float value_of(std::string_view cell, std::size_t column) const {
    float number = 0;
    const CellKind kind = read_cell(cell, layout_.decimal_mark, number);
    if (kind == CellKind::infinite) {
      fail(fmt::format("{} in {} is infinite, or too large for a 32-bit float", excerpt(cell),
                       layout_.describe(column)));
    }
    if (kind == CellKind::text) {
      fail(fmt::format("{} in {} is not a number{}", excerpt(cell), layout_.describe(column),
                       remedy_for(cell, column)));
    }
    return number;
  }

  // Nothing else would show that such a row is not data.
  void refuse_totals(std::string_view first_cell) const {
    if (first_cell.size() < 3 || std::isalpha(static_cast<unsigned char>(first_cell[0])) == 0)
      return;
    const std::string word = lower_case(first_cell);
    if (word == "total" || word == "totals" || word == "grand total" || word == "sum")
      fail(excerpt(first_cell) + " starts a row of totals; remove it");
  }

  const char* parse_delimited_line() {
    const std::size_t columns = layout_.columns;
    const char decimal_mark = layout_.decimal_mark;
    // Where commas do both jobs, only quotes show where a number ends.
    const bool reads_through = decimal_mark != layout_.separator;
    const std::size_t start = chunk_.values.size();
    chunk_.values.resize(start + columns);
    float* row = chunk_.values.data() + start;
    CellCursor cursor(line_, text_end_, layout_.separator);
    std::size_t column = 0;
    std::size_t empty_cells = 0;
    for (; column < columns && !cursor.done(); ++column) {
      if (reads_through && ignored_[column] == 0 && cursor.next_number(decimal_mark, row[column]))
        continue;
      const std::string_view cell = cursor.next();
      if (cursor.unclosed()) fail("a quote is not closed; a cell cannot span lines");
      if (column == 0 && ignored_[0] != 0) refuse_totals(cell);
      empty_cells += cell.empty() ? 1U : 0U;
      row[column] = cell.empty() || ignored_[column] != 0 ? NAN : value_of(cell, column);
    }
    std::size_t cells = column;
    for (std::size_t extra = column + 1; !cursor.done(); ++extra) {
      if (!cursor.next().empty()) cells = extra;
    }
    if (cells == empty_cells) {
      chunk_.values.resize(start);
    } else if (cells == columns) {
      keep_line();
    } else {
      fail(fmt::format("{} where the other rows have {}: {}",
                       counted(static_cast<std::int64_t>(cells), "cell"), columns,
                       excerpt(trim({line_, cursor.position()}))));
    }
    return cursor.position();
  }

  void add_sparse_value(std::size_t column, std::string_view cell) {
    chunk_.values.push_back(value_of(cell, column));
    chunk_.value_columns.push_back(static_cast<std::uint32_t>(column));
    chunk_.columns = std::max(chunk_.columns, column + 1);
  }

  const char* parse_libsvm_line() {
    CellCursor cursor(line_, text_end_, ' ');
    const std::string_view label = cursor.next();
    if (label.empty() && cursor.done()) return cursor.position();
    const auto start = std::ssize(chunk_.values);
    add_sparse_value(0, label);
    bool in_comment = false;
    while (!cursor.done()) {
      const std::string_view entry = cursor.next();
      in_comment |= entry.starts_with('#');
      if (in_comment || entry.starts_with("qid:")) continue;
      std::size_t index = 0;
      const char* last = entry.data() + entry.size();
      const auto [colon, error] = std::from_chars(entry.data(), last, index);
      if (error != std::errc() || last - colon < 2 || *colon != ':') {
        fail(excerpt(entry) + " is not INDEX:VALUE");
      }
      if (index >= most_table_columns) {
        fail(fmt::format("index {} is past the limit of {} columns", index, most_table_columns));
      }
      add_sparse_value(index + 1, {colon + 1, last});
    }
    refuse_repeats({chunk_.value_columns.begin() + start, chunk_.value_columns.end()});
    chunk_.row_ends.push_back(static_cast<std::uint32_t>(chunk_.values.size()));
    keep_line();
    return cursor.position();
  }

  void refuse_repeats(std::span<const std::uint32_t> columns) const {
    if (std::ranges::adjacent_find(columns, std::greater_equal()) == columns.end()) return;
    std::vector<std::uint32_t> sorted(columns.begin(), columns.end());
    std::ranges::sort(sorted);
    const auto repeat = std::ranges::adjacent_find(sorted);
    if (repeat != sorted.end()) fail(layout_.describe(*repeat) + " is given twice");
  }

  const TextBlock& block_;
  const TableLayout& layout_;
  std::vector<std::uint8_t> ignored_;
  const char* text_end_;
  const char* line_ = nullptr;
  TableChunk chunk_;
};

}  // namespace

std::size_t TableChunk::bytes() const {
  return 4 * (values.size() + value_columns.size() + row_ends.size() + line_starts.size());
}

const float* TableChunk::row(std::size_t row, std::span<float> spare) const {
  if (row_ends.empty()) return &values[row * columns];
  std::ranges::fill(spare, NAN);
  for (std::size_t i = row == 0 ? 0 : row_ends[row - 1]; i < row_ends[row]; ++i) {
    if (value_columns[i] < spare.size()) spare[value_columns[i]] = values[i];
  }
  return spare.data();
}

TableChunk parse_table_block(const TextBlock& block, const TableLayout& layout,
                             const std::vector<std::size_t>& ignored) {
  return BlockParser(block, layout, ignored).run();
}

}  // namespace shakedown
