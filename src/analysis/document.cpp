#include "analysis/document.hpp"

#include <algorithm>

namespace shakedown {

void Table::drop_empty_columns() {
  for (std::size_t column = alignment.size(); column-- > 0;) {
    const auto is_empty = [&](const auto& row) {
      return row[column].empty() || row[column] == "-";
    };
    if (!std::all_of(rows.begin() + 1, rows.end(), is_empty)) continue;
    alignment.erase(column, 1);
    for (auto& row : rows) row.erase(row.begin() + static_cast<std::ptrdiff_t>(column));
  }
}

}  // namespace shakedown
