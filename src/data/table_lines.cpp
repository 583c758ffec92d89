#include "data/table_lines.hpp"

namespace shakedown {

std::vector<TableLine> read_first_lines(const std::filesystem::path& path) {
  constexpr std::size_t most_lines = 400;
  constexpr std::size_t least_lines = 12;
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  TextFile file(path);
  std::vector<TableLine> lines;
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

}  // namespace shakedown
