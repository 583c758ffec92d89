// Where a table's titles and headers end, and its data begins.
#pragma once

#include <span>

#include "data/table_layout.hpp"
#include "data/table_lines.hpp"

namespace shakedown {

// Fills in the headers of a layout whose columns are known, and returns the lines of data.
std::span<const TableLine> take_headers(std::span<const TableLine> lines,
                                        std::optional<bool> has_header, TableLayout& layout);

}  // namespace shakedown
