// The first lines of a table, and their cells as they look before its layout is known.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "data/cells.hpp"

namespace shakedown {

struct TableLine {
  std::int64_t offset;
  std::string text;  // with its line end
  bool is_comment;
  std::vector<std::string> cells;
};

// The first lines that are not blank: enough to get past a title, and fewer if they are long.
std::vector<TableLine> read_first_lines(const std::filesystem::path& path);

std::vector<std::string> cells_of(const std::string& line, char separator);

CellKind kind_with(std::string_view cell, char decimal_mark);
// With either decimal mark.
CellKind kind_of(std::string_view cell);
bool is_number(std::string_view cell);

}  // namespace shakedown
