#include "data/cells.hpp"

#include <strings.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "base/text.hpp"

namespace shakedown {
namespace {

bool is_spelled(std::string_view cell, std::string_view word) {
  return cell.size() == word.size() && ::strncasecmp(cell.data(), word.data(), word.size()) == 0;
}

bool means_missing(std::string_view cell) {
  constexpr std::array<std::string_view, 13> spellings{
      "", "na", "n/a", "?", "null", "none", "-", ".", "#n/a", "#na", "<na>", "\\n", "missing"};
  return std::ranges::any_of(spellings, [&](auto word) { return is_spelled(cell, word); });
}

}  // namespace

std::string_view CellCursor::next() {
  const char* begin = at_;
  while (is_blank(*begin)) ++begin;
  const char* end = begin;
  if (*begin == '"') {
    // A doubled quote closes the cell and opens it again, so it needs no case of its own.
    while (*end == '"' && !unclosed_) {
      ++end;
      while (*end != '"' && !is_line_end(*end)) ++end;
      unclosed_ = *end != '"';
      if (!unclosed_) ++end;
    }
  }
  while (!ends_cell(*end)) ++end;
  leave(end);
  while (end > begin && is_blank(end[-1])) --end;
  if (end - begin >= 2 && *begin == '"' && end[-1] == '"') return trim({begin + 1, end - 1});
  return {begin, end};
}

CellKind read_cell(std::string_view cell, char decimal_mark, float& number) {
  const bool has_plus = cell.starts_with('+') && !cell.starts_with("+-");
  const char* last = cell.data() + cell.size();
  const auto [end, error] = fast_float::from_chars_advanced(
      cell.data() + (has_plus ? 1 : 0), last, number,
      fast_float::parse_options(fast_float::chars_format::general, decimal_mark));
  if (error != std::errc::invalid_argument && end == last) {
    if (std::isnan(number)) {
      number = NAN;
      return CellKind::missing;
    }
    return std::isinf(number) ? CellKind::infinite : CellKind::number;
  }
  if (is_spelled(cell, "true") || is_spelled(cell, "false")) {
    number = is_spelled(cell, "true") ? 1 : 0;
    return CellKind::number;
  }
  number = NAN;
  return means_missing(cell) ? CellKind::missing : CellKind::text;
}

}  // namespace shakedown
