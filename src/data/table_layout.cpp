#include "data/table_layout.hpp"

#include <algorithm>
#include <cctype>
#include <map>
#include <span>

#include "base/text.hpp"
#include "base/units.hpp"
#include "data/table_header.hpp"

namespace shakedown {
namespace {

bool looks_like_libsvm(const TableLine& line) {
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
char choose_separator(const TableLine& first, std::span<const TableLine> body) {
  char best = ',';
  std::pair<std::ptrdiff_t, std::size_t> most{-1, 0};
  for (const char separator : {',', '\t', ';', '|', ' '}) {
    std::pair<std::ptrdiff_t, std::size_t> found{0, 0};
    for (const TableLine& line : body) {
      const auto cells = cells_of(line.text, separator);
      if (cells.size() > 1) found.first += std::ranges::count_if(cells, is_number);
      if (separator != ' ') found.second += cells.size();
    }
    if (found > most) std::tie(most, best) = std::pair(found, separator);
  }
  if (best != ' ') return best;
  // "1,2 000" could be two numbers either way. A header that only commas split settles it.
  const auto width = [](const TableLine& line, char mark) {
    return cells_of(line.text, mark).size();
  };
  const bool is_split = width(first, ',') > 1 && width(first, ',') == width(body.back(), ',');
  return is_split && width(first, ' ') == 1 ? ',' : ' ';
}

// The commonest number of cells; of equally common ones, that of the earliest line.
std::size_t usual_width(std::span<const TableLine> body) {
  std::map<std::size_t, int> counts;
  for (const TableLine& line : body) ++counts[line.cells.size()];
  return std::ranges::max(body, {},
                          [&](const TableLine& line) { return counts[line.cells.size()]; })
      .cells.size();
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

void find_text_columns(std::span<const TableLine> body, TableLayout& layout) {
  for (std::size_t column = 0; column < layout.columns; ++column) {
    int balance = 0;
    int dressed = 0;
    for (const TableLine& line : body) {
      if (column < line.cells.size() && is_dressed_number(line.cells[column])) ++dressed;
      if (line.cells.size() != layout.columns) continue;
      const CellKind kind = kind_of(line.cells[column]);
      if (kind != CellKind::missing) balance += kind == CellKind::text ? 1 : -1;
    }
    layout.holds_text.push_back(balance > 0);
    layout.holds_words.push_back(balance > 0 && 2 * dressed <= std::ssize(body));
  }
}

// 1,234 is a thousand and more in one country, and a little over one in the next.
bool could_group_thousands(std::string_view cell) {
  if (cell.starts_with('-') || cell.starts_with('+')) cell.remove_prefix(1);
  const std::size_t comma = cell.find(',');
  return comma >= 1 && comma <= 3 && cell.size() == comma + 4 && cell[0] != '0' &&
         cell.find_first_of("eE") == std::string_view::npos;
}

char choose_decimal_mark(std::span<const TableLine> data, const TableLayout& layout) {
  std::size_t points = 0;
  std::size_t commas = 0;
  std::optional<std::pair<std::int64_t, std::string>> doubtful;
  for (const TableLine& line : data) {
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
  std::vector<TableLine> lines = read_first_lines(path);
  if (lines.empty()) throw input_error("{}: the file is empty", path.string());
  TableLayout layout;
  layout.path = path;
  if (const auto first = std::ranges::find_if(lines, looks_like_libsvm); first != lines.end()) {
    layout.is_libsvm = true;
    const auto is_row = [](const TableLine& line) {
      const auto cells = cells_of(line.text, ' ');
      return !line.is_comment &&
             (is_number(cells[0]) || cells.back().find(':') < cells.back().size() - 1);
    };
    layout.data_offset = std::ranges::find_if(lines.begin(), first, is_row)->offset;
    return layout;
  }

  // Titles and headers are at the top, so the later half shows what a row is.
  const auto body = std::span(lines).subspan(lines.size() / 2);
  layout.separator = choose_separator(lines.front(), body);
  for (TableLine& line : lines) line.cells = cells_of(line.text, layout.separator);
  layout.columns = usual_width(body);
  find_text_columns(body, layout);
  layout.ends_with_separator =
      std::ranges::all_of(body, [](const TableLine& line) { return line.cells.back().empty(); });

  const std::span<const TableLine> data = take_headers(lines, hints.has_header, layout);
  if (data.empty()) throw input_error("{}: there is a header but no data", path.string());
  layout.data_offset = data.front().offset;
  layout.decimal_mark =
      hints.decimal_mark ? *hints.decimal_mark : choose_decimal_mark(data, layout);
  if (hints.decimal_mark == ',' && layout.separator == ',' &&
      std::ranges::none_of(
          data, [](const TableLine& line) { return line.text.find('"') != std::string::npos; })) {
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
