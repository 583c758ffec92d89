#include "data/text_file.hpp"

#include <zlib.h>

#include <algorithm>

#include "base/activity.hpp"
#include "base/units.hpp"
#include "system/inventory.hpp"

namespace shakedown {
namespace {

namespace fs = std::filesystem;

#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
constexpr unsigned block_bytes = 600;  // so that small inputs have several
#else
constexpr unsigned block_bytes = 1U << 20;
#endif
constexpr std::size_t longest_line = std::size_t{64} << 20;

gzFile open_file(const fs::path& path) {
  std::error_code ignored;
  if (fs::exists(path, ignored) && !fs::is_regular_file(path, ignored)) {
    throw input_error("cannot read {}: it is a folder, pipe or device, not a file", path.string());
  }
  gzFile file = gzopen(path.c_str(), "rbe");
  if (file == nullptr) {
    throw input_error("cannot read {} on {}: {}", path.string(), host_name(), last_system_error());
  }
  gzbuffer(file, 1U << 15);
  return file;
}

}  // namespace

TextFile::TextFile(fs::path path) : path_(std::move(path)), file_(open_file(path_), gzclose) {}

void TextFile::select_lines(std::int64_t first, std::int64_t begin, std::int64_t end) {
  // The byte before `begin` tells whether a line starts there.
  skip_first_line_ = begin > first;
  offset_ = skip_first_line_ ? begin - 1 : begin;
  end_ = begin < end ? end : 0;
  skip_to(offset_);
}

void TextFile::skip_to(std::int64_t offset) {
  if (gzdirect(file_.get()) != 0) {
    gzseek(file_.get(), offset, SEEK_SET);
    return;
  }
  // In steps, so that the watchdog sees progress while gzip data is skipped.
  for (std::int64_t at = gztell(file_.get()); at < offset; activity().beat()) {
    at = std::min<std::int64_t>(at + block_bytes, offset);
    gzseek(file_.get(), at - 1, SEEK_SET);
    gzgetc(file_.get());
  }
}

bool TextFile::read(std::string& text, std::size_t most) {
  const std::size_t before = text.size();
  text.resize(before + most);
  const int count = gzread(file_.get(), text.data() + before, static_cast<unsigned>(most));
  int code = Z_OK;
  gzerror(file_.get(), &code);
  if (code == Z_ERRNO) throw input_error("cannot read {}: {}", path_.string(), last_system_error());
  if (code != Z_OK) {
    throw input_error("{}: the gzip data is {}; copy the file again", path_.string(),
                      code == Z_BUF_ERROR ? "cut short" : "damaged");
  }
  text.resize(before + static_cast<std::size_t>(count));
  activity().beat();
  return count > 0;
}

TextBlock TextFile::next_block() {
  if (offset_ >= end_) return {};
  TextBlock block{offset_, std::move(carried_)};
  std::string& text = block.text;
  carried_.clear();
  std::size_t length = 0;
  while (length == 0) {
    const auto searched = static_cast<std::ptrdiff_t>(text.size());
    if (!read(text, block_bytes)) {
      end_ = offset_;
      if (text.empty()) return {};
      text += '\n';
    }
    const auto last = std::find_if(text.rbegin(), text.rend() - searched, is_line_end);
    if (last != text.rend() - searched) length = static_cast<std::size_t>(text.rend() - last);
    if (length == 0 && text.size() > longest_line) {
      throw error_at(path_, offset_, "longer than " + format_bytes(longest_line) + "; is it text?");
    }
  }
  if (end_ > offset_ && std::cmp_greater(length, end_ - offset_)) {
    length = text.find_first_of("\r\n", static_cast<std::size_t>(end_ - offset_ - 1)) + 1;
  }
  carried_ = text.substr(length);
  text.resize(length);
  offset_ += static_cast<std::int64_t>(length);
  if (std::exchange(skip_first_line_, false)) {
    // Its line end stays, so that the block cannot come out empty.
    const std::size_t skipped = text.find_first_of("\r\n");
    text.erase(0, skipped);
    block.offset += static_cast<std::int64_t>(skipped);
  }
  return block;
}

std::optional<std::int64_t> TextFile::plain_size() const {
  if (gzdirect(file_.get()) == 0) return std::nullopt;
  return static_cast<std::int64_t>(fs::file_size(path_));
}

std::int64_t TextFile::exact_size(const fs::path& path) {
  TextFile file(path);
  if (const auto size = file.plain_size()) return *size;
  for (std::string text; file.read(text, block_bytes);) text.clear();
  return gztell(file.file_.get());
}

double TextFile::estimated_size() const {
  if (const auto size = plain_size()) return static_cast<double>(*size);
  return static_cast<double>(fs::file_size(path_)) * static_cast<double>(gztell(file_.get())) /
         static_cast<double>(gzoffset(file_.get()));
}

void refuse_binary(const std::filesystem::path& path, std::string_view start) {
  if (start.starts_with("\xFF\xFE") || start.starts_with("\xFE\xFF")) {
    throw input_error("{}, line 1: the text is UTF-16; save it as UTF-8", path.string());
  }
  if (start.substr(0, 512).find('\0') != std::string_view::npos) {
    throw input_error(
        "{}, line 1: not plain text (a workbook, an archive or UTF-16?); save it as text or CSV in "
        "UTF-8",
        path.string());
  }
}

Error error_at(const fs::path& path, std::int64_t offset, std::string_view cause) {
  const std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> file(open_file(path), gzclose);
  std::int64_t line = 1;
  int previous = 0;
  for (std::int64_t at = 0; at < offset; ++at) {
    const int byte = gzgetc(file.get());
    if (byte == '\r' || (byte == '\n' && previous != '\r')) ++line;
    if (at % block_bytes == 0) activity().beat();
    previous = byte;
  }
  return input_error("{}, line {}: {}", path.string(), line, cause);
}

}  // namespace shakedown
