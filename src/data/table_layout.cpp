#include "data/table_layout.hpp"

#include <algorithm>
#include <cctype>
#include <map>
#include <set>
#include <span>

#include "base/text.hpp"
#include "base/units.hpp"
#include "data/cells.hpp"

namespace shakedown {
namespace {

struct Line {
  std::int64_t offset;
  std::string text;  // with its line end
  bool is_comment;
  std::vector<std::string> cells;
};

// The first lines that are not blank: enough to get past a title, and fewer if they are long.
std::vector<Line> read_first_lines(const std::filesystem::path& path) {
  constexpr std::size_t most_lines = 400;
  constexpr std::size_t least_lines = 12;
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  TextFile file(path);
  std::vector<Line> lines;
  while (lines.size() < least_lines) {
    const auto [offset, text] = file.next_block();
    if (text.empty()) break;
    if (offset == 0) refuse_binary(path, text);
    std::size_t begin = offset == 0 && text.starts_with(byte_order_mark) ? 3 : 0;
    while (begin < text.size() && lines.size() < most_lines) {
      const std::size_t end = text.find_first_of("\r\n", begin) + 1;
      std::string line = text.substr(begin, end - begin);
      if (line.find_first_not_of(" \t\r\n,;|\"") != std::string::npos) {
        // NumPy writes its header as a comment.
        const bool comment = is_comment(line.data());
        if (comment) line.erase(0, 1);
        lines.push_back({offset + static_cast<std::int64_t>(begin), line, comment, {}});
      }
      begin = end;
    }
  }
  return lines;
}

std::vector<std::string> cells_of(const std::string& line, char separator) {
  std::vector<std::string> cells;
  for (CellCursor cursor(line.data(), line.data() + line.size(), separator); !cursor.done();) {
    cells.emplace_back(cursor.next());
  }
  return cells;
}

CellKind kind_with(std::string_view cell, char decimal_mark) {
  float number = 0;
  return read_cell(cell, decimal_mark, number);
}

CellKind kind_of(std::string_view cell) {
  const CellKind kind = kind_with(cell, '.');
  return kind == CellKind::text ? kind_with(cell, ',') : kind;
}

bool is_number(std::string_view cell) {
  return kind_of(cell) == CellKind::number || kind_of(cell) == CellKind::infinite;
}

bool looks_like_libsvm(const Line& line) {
  const auto cells = cells_of(line.text, ' ');
  if (cells.size() < 2 || kind_with(cells[0], '.') == CellKind::text) return false;
  const std::size_t colon = cells[1].find(':');
  if (colon == std::string::npos || cells[1].rfind(':') != colon) return false;
  // A time of day in a delimited table is followed by a separator.
  return cells[1].starts_with("qid:") || (parse_count(cells[1].substr(0, colon)) &&
                                          cells[1].find_first_of(",;|") == std::string::npos &&
                                          (cells.size() == 2 || !is_number(cells[2])));
}

// The one that sets the most numbers apart, or failing that the most cells.
char choose_separator(std::span<const Line> body) {
  char best = ',';
  std::pair<std::ptrdiff_t, std::size_t> most{-1, 0};
  for (const char separator : {',', '\t', ';', '|', ' '}) {
    std::pair<std::ptrdiff_t, std::size_t> found{0, 0};
    for (const Line& line : body) {
      const auto cells = cells_of(line.text, separator);
      if (cells.size() > 1) found.first += std::ranges::count_if(cells, is_number);
      if (separator != ' ') found.second += cells.size();
    }
    if (found > most) std::tie(most, best) = std::pair(found, separator);
  }
  return best;
}

// "1,2 000" could be two numbers either way. A header that only one separator splits settles it.
char confirm_spaces(const Line& first, const Line& last) {
  const auto width = [](const Line& line, char mark) { return cells_of(line.text, mark).size(); };
  const bool is_split = width(first, ',') > 1 && width(first, ',') == width(last, ',');
  return is_split && width(first, ' ') == 1 ? ',' : ' ';
}

// The commonest number of cells; of equally common ones, that of the earliest line.
std::size_t usual_width(std::span<const Line> body) {
  std::map<std::size_t, int> counts;
  for (const Line& line : body) ++counts[line.cells.size()];
  return std::ranges::max(body, {}, [&](const Line& line) { return counts[line.cells.size()]; })
      .cells.size();
}

std::vector<bool> find_text_columns(std::span<const Line> body, std::size_t columns) {
  std::vector<int> balance(columns);
  for (const Line& line : body) {
    if (line.cells.size() != columns) continue;
    for (std::size_t column = 0; column < columns; ++column) {
      const CellKind kind = kind_of(line.cells[column]);
      if (kind != CellKind::missing) balance[column] += kind == CellKind::text ? 1 : -1;
    }
  }
  std::vector<bool> holds_text(columns);
  for (std::size_t column = 0; column < columns; ++column) holds_text[column] = balance[column] > 0;
  return holds_text;
}

// Digits with a sign, a currency or separators that the reader does not take; not a date or a time.
bool is_dressed_number(std::string_view cell) {
  const auto has = [&](int (*is)(int)) {
    return std::ranges::any_of(cell, [&](unsigned char byte) { return is(byte) != 0; });
  };
  const bool is_date = std::ranges::count(cell, '-') > 1 ||
                       cell.find_first_of(":/") != std::string_view::npos ||
                       (std::ranges::count(cell, '.') == 2 && cell.size() - cell.find('.') == 8 &&
                        cell[cell.find('.') + 3] == '.');
  return has(std::isdigit) && !has(std::isalpha) && !is_date;
}

std::vector<bool> find_word_columns(std::span<const Line> body, const TableLayout& layout) {
  std::vector<bool> holds_words = layout.holds_text;
  for (std::size_t column = 0; column < layout.columns; ++column) {
    const auto dressed = std::ranges::count_if(body, [&](const Line& line) {
      return column < line.cells.size() && is_dressed_number(line.cells[column]);
    });
    if (2 * dressed > std::ssize(body)) holds_words[column] = false;
  }
  return holds_words;
}

// What a line has in the columns that hold numbers further down.
struct Mix {
  std::size_t numbers = 0;
  std::size_t words = 0;
};

Mix mix_of(const Line& line, const TableLayout& layout) {
  Mix mix;
  for (std::size_t column = 0; column < line.cells.size(); ++column) {
    if (line.cells.size() == layout.columns && layout.holds_text[column]) continue;
    const CellKind kind = kind_of(line.cells[column]);
    if (kind != CellKind::missing) ++(kind == CellKind::text ? mix.words : mix.numbers);
  }
  return mix;
}

// Its numbers run 0, 1, 2 or 1, 2, 3, as the names that pandas gives to unnamed columns do.
bool counts_upwards(const Line& line) {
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
bool spans_the_table(const Line& line, const TableLayout& layout) {
  const std::size_t width = line.cells.size();
  return width == layout.columns || (layout.ends_with_separator && width + 1 == layout.columns) ||
         (width == layout.columns + 1 && line.cells.back().empty());
}

class HeaderFinder {
 public:
  HeaderFinder(TableLayout& layout, std::optional<bool> has_header)
      : layout_(layout), has_header_(has_header) {}

  // Returns the lines of data. A line with a number in it is never dropped on a guess: it is a
  // title only if a header follows it, or if it has words and is not as wide as the table.
  std::span<const Line> run(std::span<const Line> lines) {
    const auto clean = std::ranges::find_if(lines, [&](const Line& line) {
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
  [[nodiscard]] bool is_header(const Line& line) const {
    const Mix mix = mix_of(line, layout_);
    return spans_the_table(line, layout_) && mix.words > 0 &&
           (mix.numbers == 0 || counts_upwards(line));
  }

  [[nodiscard]] bool is_title(const Line& line, const Line& below) const {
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

  [[nodiscard]] bool is_unclear_header(const Line& line) const {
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

  void add_header(const Line& line) {
    layout_.headers.push_back(line.cells);
    layout_.headers.back().resize(layout_.columns);
  }

  TableLayout& layout_;
  std::optional<bool> has_header_;
};

// 1,234 is a thousand and more in one country, and a little over one in the next.
bool could_group_thousands(std::string_view cell) {
  if (cell.starts_with('-') || cell.starts_with('+')) cell.remove_prefix(1);
  const std::size_t comma = cell.find(',');
  return comma >= 1 && comma <= 3 && cell.size() == comma + 4 && cell[0] != '0' &&
         cell.find_first_of("eE") == std::string_view::npos;
}

char choose_decimal_mark(std::span<const Line> data, const TableLayout& layout) {
  std::size_t points = 0;
  std::size_t commas = 0;
  std::optional<std::pair<std::int64_t, std::string>> doubtful;
  for (const Line& line : data) {
    for (const std::string& cell : line.cells) {
      if (kind_of(cell) != CellKind::number) continue;
      if (cell.find('.') != std::string::npos) ++points;
      if (cell.find(',') == std::string::npos) continue;
      if (!could_group_thousands(cell)) ++commas;
      if (!doubtful) doubtful = {line.offset, cell};
    }
  }
  if (points > commas) return '.';
  if (commas > 0) return ',';
  if (!doubtful) return '.';
  if (layout.separator == ';') return ',';
  throw error_at(layout.path, doubtful->first,
                 fmt::format("the comma in {} could mark decimals or thousands. Add --decimal "
                             "comma, or save the numbers without thousands separators",
                             excerpt(doubtful->second)));
}

}  // namespace

TableLayout inspect_table(const std::filesystem::path& path, const TableHints& hints) {
  std::vector<Line> lines = read_first_lines(path);
  if (lines.empty()) throw input_error("{}: the file is empty", path.string());
  TableLayout layout;
  layout.path = path;
  if (const auto first = std::ranges::find_if(lines, looks_like_libsvm); first != lines.end()) {
    layout.is_libsvm = true;
    const auto is_row = [](const Line& line) {
      const auto cells = cells_of(line.text, ' ');
      return !line.is_comment &&
             (is_number(cells[0]) || cells.back().find(':') < cells.back().size() - 1);
    };
    layout.data_offset = std::ranges::find_if(lines.begin(), first, is_row)->offset;
    return layout;
  }

  // Titles and headers are at the top, so the later half shows what a row is.
  const auto body = std::span(lines).subspan(lines.size() / 2);
  layout.separator = choose_separator(body);
  if (layout.separator == ' ') layout.separator = confirm_spaces(lines.front(), lines.back());
  for (Line& line : lines) line.cells = cells_of(line.text, layout.separator);
  layout.columns = usual_width(body);
  layout.holds_text = find_text_columns(body, layout.columns);
  layout.holds_words = find_word_columns(body, layout);
  layout.ends_with_separator =
      std::ranges::all_of(body, [](const Line& line) { return line.cells.back().empty(); });

  const std::span<const Line> data = HeaderFinder(layout, hints.has_header).run(lines);
  if (data.empty()) throw input_error("{}: there is a header but no data", path.string());
  layout.data_offset = data.front().offset;
  layout.decimal_mark =
      hints.decimal_mark ? *hints.decimal_mark : choose_decimal_mark(data, layout);
  if (hints.decimal_mark == ',' && layout.separator == ',' &&
      std::ranges::none_of(
          data, [](const Line& line) { return line.text.find('"') != std::string::npos; })) {
    throw error_at(path, layout.data_offset, "--decimal comma, but commas separate the cells");
  }
  if (!layout.name_of(layout.columns - 1).empty()) layout.ends_with_separator = false;
  layout.has_row_labels = !layout.headers.empty() && layout.columns > 1 &&
                          layout.name_of(0).empty() && !layout.name_of(1).empty();
  return layout;
}

std::string TableLayout::name_of(std::size_t column) const {
  return headers.empty() ? std::string() : headers[0][column];
}

std::string TableLayout::describe(std::size_t column) const {
  if (is_libsvm) return column == 0 ? "the label" : fmt::format("index {}", column - 1);
  const std::string name = name_of(column);
  return fmt::format("column {}{}", column + 1, name.empty() ? "" : " (" + excerpt(name) + ")");
}

std::size_t TableLayout::find_column(const std::string& wanted) const {
  if (is_libsvm) throw input_error("{} is LIBSVM, whose columns cannot be chosen", path.string());
  for (const bool exact : {true, false}) {
    const auto matches = [&](const std::string& name) {
      return exact ? name == wanted : lower_case(name) == lower_case(wanted);
    };
    for (const auto& names : headers) {
      if (std::ranges::count_if(names, matches) > 1) {
        throw input_error("{} has several columns named {}; give the number of one", path.string(),
                          excerpt(wanted));
      }
      const auto found = std::ranges::find_if(names, matches);
      if (found != names.end()) return static_cast<std::size_t>(found - names.begin());
    }
  }
  if (wanted == "last") return columns - (ends_with_separator ? 2 : 1);
  const auto number = parse_count(wanted);
  if (number && *number >= 1 && std::cmp_less_equal(*number, columns)) {
    return static_cast<std::size_t>(*number - 1);
  }
  throw input_error("{} has no column {}; {}", path.string(), excerpt(wanted),
                    number || headers.empty() ? fmt::format("give a number from 1 to {}", columns)
                                              : suggestion(wanted, headers[0]));
}

}  // namespace shakedown
