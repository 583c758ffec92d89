// A text file, plain or gzip, read in blocks of whole lines. Offsets count uncompressed bytes.
#pragma once

#include <cstdint>
#include <filesystem>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/error.hpp"

struct gzFile_s;

namespace shakedown {

// LF, CRLF and CR all end a line. Readers skip blank lines, so either byte will do as an end.
constexpr bool is_line_end(char byte) { return byte == '\n' || byte == '\r'; }

struct TextBlock {
  std::int64_t offset = 0;
  std::string text;  // ends with a line end
};

class TextFile {
 public:
  explicit TextFile(std::filesystem::path path);

  // Restricts reading to the lines that start in [begin, end). One is known to start at `first`.
  void select_lines(std::int64_t first, std::int64_t begin,
                    std::int64_t end = std::numeric_limits<std::int64_t>::max());

  // About a mebibyte, or one longer line. The text is empty at the end.
  TextBlock next_block();

  // For readers that need no lines. The first goes only forwards. The second appends up to `most`
  // bytes, and returns false at the end.
  void skip_to(std::int64_t offset);
  bool read(std::string& text, std::size_t most);

  // Nothing for a gzip file.
  [[nodiscard]] std::optional<std::int64_t> plain_size() const;
  // Reads a gzip file to its end.
  [[nodiscard]] static std::int64_t exact_size(const std::filesystem::path& path);
  // From how well the part read so far was compressed.
  [[nodiscard]] double estimated_size() const;

 private:
  std::filesystem::path path_;
  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> file_;
  std::string carried_;      // the start of the next block
  std::int64_t offset_ = 0;  // of carried_
  std::int64_t end_ = std::numeric_limits<std::int64_t>::max();
  bool skip_first_line_ = false;
};

// Throws if a file that starts so is UTF-16, or no text at all.
void refuse_binary(const std::filesystem::path& path, std::string_view start);

// "FILE, line N: cause" for the line at `offset`. Lines are counted only now, by reading the file
// again, so that ranks can start in the middle of it.
Error error_at(const std::filesystem::path& path, std::int64_t offset, std::string_view cause);

}  // namespace shakedown
