// The cells of a table: splitting a line into them, and reading one as a number.
#pragma once

#include <fast_float/fast_float.h>

#include <cstdint>
#include <string_view>

#include "data/text_file.hpp"

namespace shakedown {

// Walks along one line. The text must reach a line end.
class CellCursor {
 public:
  // A space as the separator stands for any run of blanks.
  CellCursor(const char* line, const char* text_end, char separator)
      : at_(line), text_end_(text_end), separator_(separator) {}

  [[nodiscard]] bool done() const { return done_; }
  // Once done, the start of the next line.
  [[nodiscard]] const char* position() const { return at_; }
  // The line ended inside quotes.
  [[nodiscard]] bool unclosed() const { return unclosed_; }

  // The next cell, without its quotes and the blanks around it.
  std::string_view next();

  // The usual case, fast: takes the next cell only if it is a finite number and nothing else.
  [[gnu::always_inline]] bool next_number(char decimal_mark, float& number) {
    const auto [end, error] = fast_float::from_chars_advanced(
        at_, text_end_, number,
        fast_float::parse_options(fast_float::chars_format::general, decimal_mark));
    if (error != std::errc() || number - number != 0) return false;
    if (*end != separator_ && !is_line_end(*end)) return false;
    leave(end);
    return true;
  }

 private:
  [[nodiscard]] bool is_blank(char byte) const {
    return byte == ' ' || (byte == '\t' && separator_ != '\t');
  }
  [[nodiscard]] bool ends_cell(char byte) const {
    return byte == separator_ || is_line_end(byte) || (separator_ == ' ' && byte == '\t');
  }
  void leave(const char* end) {
    at_ = end + 1;
    if (separator_ == ' ') {
      while (is_blank(*end)) ++end;
      at_ = is_line_end(*end) ? end + 1 : end;
    }
    done_ = is_line_end(*end);
  }

  const char* at_;
  const char* text_end_;
  char separator_;
  bool done_ = false;
  bool unclosed_ = false;
};

enum class CellKind : std::uint8_t { number, missing, infinite, text };

// `number` becomes NaN for a missing value. "true" and "false" are 1 and 0.
CellKind read_cell(std::string_view cell, char decimal_mark, float& number);

// "# ..." but not "#N/A".
inline bool is_comment(const char* line) {
  return line[0] == '#' && (line[1] == ' ' || line[1] == '#' || is_line_end(line[1]));
}

}  // namespace shakedown
