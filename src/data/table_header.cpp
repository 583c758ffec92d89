#include "data/table_header.hpp"

#include <algorithm>
#include <set>

#include "base/text.hpp"

namespace shakedown {
namespace {

// What a line has in the columns that hold numbers further down.
struct Mix {
  std::size_t numbers = 0;
  std::size_t words = 0;
};

Mix mix_of(const TableLine& line, const TableLayout& layout) {
  Mix mix;
  for (std::size_t column = 0; column < line.cells.size(); ++column) {
    if (line.cells.size() == layout.columns && layout.holds_text[column]) continue;
    const CellKind kind = kind_of(line.cells[column]);
    if (kind != CellKind::missing) ++(kind == CellKind::text ? mix.words : mix.numbers);
  }
  return mix;
}

// Its numbers run 0, 1, 2 or 1, 2, 3, as the names that pandas gives to unnamed columns do.
bool counts_upwards(const TableLine& line) {
  std::vector<std::string> numbers;
  std::ranges::copy_if(line.cells, std::back_inserter(numbers), is_number);
  if (numbers.size() < 3) return false;
  const std::size_t first = numbers[0] == "0" ? 0 : 1;
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    if (numbers[i] != std::to_string(first + i)) return false;
  }
  return true;
}

// One cell fewer is allowed where only the rows end with a separator, one more where only it does.
bool spans_the_table(const TableLine& line, const TableLayout& layout) {
  const std::size_t width = line.cells.size();
  return width == layout.columns || (layout.ends_with_separator && width + 1 == layout.columns) ||
         (width == layout.columns + 1 && line.cells.back().empty());
}

class HeaderFinder {
 public:
  HeaderFinder(TableLayout& layout, std::optional<bool> has_header)
      : layout_(layout), has_header_(has_header) {}

  // A line with a number in it is never dropped on a guess: it is a title only if a header follows
  // it, or if it has words and is not as wide as the table.
  std::span<const TableLine> run(std::span<const TableLine> lines) {
    const auto clean = std::ranges::find_if(lines, [&](const TableLine& line) {
      const Mix mix = mix_of(line, layout_);
      return !line.is_comment && spans_the_table(line, layout_) && mix.numbers > 0 &&
             mix.words == 0;
    });
    if (clean == lines.end()) {
      throw error_at(layout_.path, lines.back().offset,
                     "no row of numbers up to here: " + excerpt(trim(lines.back().text)));
    }
    auto first = lines.begin();
    for (auto line = first; line != clean && has_header_ != false; ++line) {
      if (!is_header(*line)) continue;
      add_header(*line);
      first = line + 1;
    }
    if (layout_.headers.empty()) {
      while (first != clean && is_title(*first, *(first + 1))) ++first;
      if (is_unclear_header(*first)) add_header(*first++);
    }
    std::ranges::stable_sort(layout_.headers, std::greater(), [](const auto& names) {
      std::set<std::string> distinct(names.begin(), names.end());
      distinct.erase("");
      return distinct.size();
    });
    return {first, lines.end()};
  }

 private:
  [[nodiscard]] bool is_header(const TableLine& line) const {
    const Mix mix = mix_of(line, layout_);
    return spans_the_table(line, layout_) && mix.words > 0 &&
           (mix.numbers == 0 || counts_upwards(line));
  }

  [[nodiscard]] bool is_title(const TableLine& line, const TableLine& below) const {
    if (line.is_comment) return true;
    if (spans_the_table(line, layout_) || kind_of(line.cells[0]) != CellKind::text) return false;
    const Mix mix = mix_of(line, layout_);
    // A sentence split at its spaces says nothing about the number of columns.
    const bool nearly_a_row = line.cells.size() > 2 && line.cells.size() * 3 > layout_.columns;
    if (nearly_a_row && spans_the_table(below, layout_) && !is_header(below) &&
        (layout_.separator != ' ' || mix.numbers > mix.words)) {
      throw error_at(layout_.path, line.offset,
                     fmt::format("{} where the rows have {}",
                                 counted(std::ssize(line.cells), "cell"), layout_.columns));
    }
    return true;
  }

  [[nodiscard]] bool is_unclear_header(const TableLine& line) const {
    if (has_header_) return *has_header_;
    if (!spans_the_table(line, layout_)) return false;
    if (counts_upwards(line) && line.cells[0].empty()) return true;
    const bool has_words = mix_of(line, layout_).words > 0;
    if (!has_words && !(counts_upwards(line) && layout_.columns > 3)) return false;
    const auto word = std::ranges::find(line.cells, CellKind::text, kind_of);
    throw error_at(
        layout_.path, line.offset,
        has_words ? fmt::format("{} is not a number. If this line is a header, add --header yes",
                                excerpt(*word))
                  : "this could be column names or data; add --header yes or --header no");
  }

  void add_header(const TableLine& line) {
    layout_.headers.push_back(line.cells);
    layout_.headers.back().resize(layout_.columns);
  }

  TableLayout& layout_;
  std::optional<bool> has_header_;
};

}  // namespace

std::span<const TableLine> take_headers(std::span<const TableLine> lines,
                                        std::optional<bool> has_header, TableLayout& layout) {
  return HeaderFinder(layout, has_header).run(lines);
}

}  // namespace shakedown
