#include "benchmarks/recsys/click_log.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstring>

#include "base/text.hpp"
#include "data/cells.hpp"

namespace shakedown::recsys {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t field_count = 1 + dense_count + slot_count;
constexpr std::int64_t row_bytes = field_count * sizeof(std::int32_t);  // of a .bin file

struct Line {
  const TextBlock* block;
  std::uint32_t start;
};

struct Dialect {
  fs::path path;
  char separator = '\t';
};

class LineParser {
 public:
  LineParser(const Dialect& dialect, Line line)
      : dialect_(dialect),
        line_(line),
        cells_(line.block->text.data() + line.start,
               line.block->text.data() + line.block->text.size(), dialect.separator) {}

  Example parse() && {
    Example example;
    example.label = next_number();
    if (example.label != 0 && example.label != 1) fail("the label is not 0 or 1");
    for (float& count : example.counts) {
      const float value = next_number();
      count = std::isnan(value) ? 0 : value;
      if (count != std::trunc(count)) {
        fail(
            fmt::format("{} in field {} is not a whole number; give the raw counts, with no "
                        "thousands separators",
                        count, fields_));
      }
    }
    if (cells_.done()) fail_for_length();
    // Editors strip the tabs of missing keys from the end of a line.
    for (std::uint32_t& key : example.keys) key = cells_.done() ? missing_key : next_key();
    while (!cells_.done()) {
      if (!cells_.next().empty()) fail(fmt::format("more than {} fields", field_count));
    }
    return example;
  }

 private:
  [[noreturn]] void fail(std::string_view cause) const {
    throw error_at(dialect_.path, line_.block->offset + line_.start, cause);
  }
  [[noreturn]] void fail_for_length() const {
    fail(fmt::format("{}; a click log has a label, {} counts and {} keys",
                     counted(static_cast<std::int64_t>(fields_), "field"), dense_count,
                     slot_count));
  }

  float next_number() {
    if (cells_.done()) fail_for_length();
    ++fields_;
    float number = 0;
    if (cells_.next_number('.', number)) return number;
    const std::string_view cell = cells_.next();
    if (cell.empty()) return NAN;
    const CellKind kind = read_cell(cell, '.', number);
    if (kind == CellKind::text || kind == CellKind::infinite)
      fail(fmt::format("{} in field {} is not a number", excerpt(cell), fields_));
    return number;
  }

  std::uint32_t next_key() {
    ++fields_;
    const std::string_view cell = cells_.next();
    std::uint32_t key = missing_key;
    const char* last = cell.data() + cell.size();
    if (cell.empty()) return key;
    const auto [end, error] = std::from_chars(cell.data(), last, key, 16);
    if (error == std::errc() && end == last) return key;
    float number = 0;
    const CellKind kind = read_cell(cell, dialect_.separator == ';' ? ',' : '.', number);
    if (kind == CellKind::missing) return missing_key;
    fail(fmt::format("{} in field {} is not a key of up to 8 hexadecimal digits{}", excerpt(cell),
                     fields_,
                     kind == CellKind::text ? "" : "; has a spreadsheet taken it for a number?"));
  }

  const Dialect& dialect_;
  Line line_;
  CellCursor cells_;
  std::size_t fields_ = 0;
};

class TextLog {
 public:
  explicit TextLog(const fs::path& path) : file_(path), dialect_{path} {
    if (!load_block()) return;
    const std::string& text = block_->text;
    refuse_binary(path, text);
    if (text.starts_with("\xEF\xBB\xBF")) at_ = 3;
    const std::optional<Line> first = next_line();
    if (!first) return;
    const std::string_view line(&first->block->text[first->start], at_ - first->start);
    dialect_.separator = std::ranges::max(
        {'\t', ',', ';'}, {}, [&](char separator) { return std::ranges::count(line, separator); });
    // A header has words where the label and the first count would be.
    CellCursor cells(line.data(), line.data() + line.size(), dialect_.separator);
    float number = 0;
    const auto is_word = [&] {
      return !cells.done() && read_cell(cells.next(), '.', number) == CellKind::text;
    };
    const bool has_named_label = is_word();
    if (!has_named_label || !is_word()) at_ = first->start;
  }

  Stretch take(std::int64_t most, int part, int parts) {
    std::vector<Line> lines;
    std::vector<std::shared_ptr<const TextBlock>> blocks;
    while (std::ssize(lines) < most) {
      const std::optional<Line> line = next_line();
      if (!line) break;
      if (blocks.empty() || blocks.back() != block_) blocks.push_back(block_);
      lines.push_back(*line);
    }
    const Share own = share_of(std::ssize(lines), part, parts);
    std::vector<Line> kept(lines.begin() + own.begin, lines.begin() + own.end);
    std::erase_if(blocks, [&](const auto& block) {
      return kept.empty() || block->offset < kept.front().block->offset ||
             block->offset > kept.back().block->offset;
    });
    return {std::ssize(lines), [dialect = dialect_, kept = std::move(kept), blocks] {
              std::vector<Example> examples;
              examples.reserve(kept.size());
              for (const Line& line : kept) examples.push_back(LineParser(dialect, line).parse());
              return examples;
            }};
  }

  [[nodiscard]] double share_read() const {
    return static_cast<double>(block_->offset + static_cast<std::int64_t>(at_)) /
           file_.estimated_size();
  }

 private:
  bool load_block() {
    block_ = std::make_shared<const TextBlock>(file_.next_block());
    at_ = 0;
    return !block_->text.empty();
  }

  std::optional<Line> next_line() {
    while (at_ < block_->text.size() || load_block()) {
      const char* start = block_->text.data() + at_;
      const std::size_t length = std::strcspn(start, "\r\n");
      if (!is_line_end(start[length])) {
        throw error_at(dialect_.path, block_->offset + static_cast<std::int64_t>(at_),
                       "a zero byte, so this is not text");
      }
      const Line line{block_.get(), static_cast<std::uint32_t>(at_)};
      at_ += length + 1;
      const bool is_blank =
          std::string_view(start, length).find_first_not_of(" \t,;\"") == std::string_view::npos;
      if (!is_blank && !is_comment(start)) return line;
    }
    return std::nullopt;
  }

  TextFile file_;
  Dialect dialect_;
  std::shared_ptr<const TextBlock> block_;
  std::size_t at_ = 0;
};

class BinaryLog {
 public:
  explicit BinaryLog(const fs::path& path)
      : path_(path), file_(path), plain_size_(file_.plain_size()) {}

  Stretch take(std::int64_t most, int part, int parts) {
    const std::int64_t start = taken_ * row_bytes;
    std::string bytes;
    // A packed file has to be unpacked whole; of any other, each rank reads only its own rows.
    if (!plain_size_) file_.read(bytes, static_cast<std::size_t>(most * row_bytes));
    const std::int64_t length =
        plain_size_ ? std::min(most * row_bytes, *plain_size_ - start) : std::ssize(bytes);
    const std::int64_t rows = length / row_bytes;
    if (length % row_bytes != 0) fail_at(taken_ + rows);
    const Share own = share_of(rows, part, parts);
    const std::int64_t first = std::exchange(taken_, taken_ + rows) + own.begin;
    const auto own_bytes = static_cast<std::size_t>(own.size() * row_bytes);
    if (plain_size_) {
      file_.skip_to(first * row_bytes);
      file_.read(bytes, own_bytes);
      if (bytes.size() < own_bytes) fail_at(first + std::ssize(bytes) / row_bytes);
    } else {
      bytes = bytes.substr(static_cast<std::size_t>(own.begin * row_bytes), own_bytes);
    }
    return {rows,
            [path = path_, first, bytes = std::move(bytes)] { return decode(path, first, bytes); }};
  }

  [[nodiscard]] double share_read() const {
    return static_cast<double>(taken_) * row_bytes / file_.estimated_size();
  }

 private:
  [[noreturn]] void fail_at(std::int64_t row) const {
    throw input_error("{}, row {}: cut short; a .bin file has rows of {} bytes", path_.string(),
                      row + 1, row_bytes);
  }

  static std::vector<Example> decode(const fs::path& path, std::int64_t row,
                                     std::string_view bytes) {
    std::vector<Example> examples(bytes.size() / row_bytes);
    for (Example& example : examples) {
      std::array<std::int32_t, field_count> fields{};
      std::memcpy(fields.data(), bytes.data(), row_bytes);
      bytes.remove_prefix(row_bytes);
      ++row;
      if (fields[0] != 0 && fields[0] != 1) {
        throw input_error(
            "{}, row {}: the label is {}, not 0 or 1; a .bin file has rows of {} "
            "32-bit integers",
            path.string(), row, fields[0], field_count);
      }
      example.label = static_cast<float>(fields[0]);
      for (std::size_t i = 0; i < dense_count; ++i)
        example.counts[i] = static_cast<float>(fields[1 + i]);
      std::memcpy(example.keys.data(), &fields[1 + dense_count], sizeof example.keys);
    }
    return examples;
  }

  fs::path path_;
  TextFile file_;
  std::optional<std::int64_t> plain_size_;
  std::int64_t taken_ = 0;
};

template <class Use>
auto with_log(const fs::path& path, const Use& use) {
  const std::string name = lower_case(path.filename().string());
  if (name.ends_with(".bin") || name.ends_with(".bin.gz"))
    return use(std::make_shared<BinaryLog>(path));
  return use(std::make_shared<TextLog>(path));
}

}  // namespace

ExampleReader open_click_log(const fs::path& path) {
  return with_log(path, [](const auto& log) -> ExampleReader {
    return [log](std::int64_t most, int part, int parts) { return log->take(most, part, parts); };
  });
}

LogStart read_log_start(const fs::path& path, std::int64_t most) {
  return with_log(path, [&](const auto& log) {
    LogStart start;
    while (std::ssize(start.examples) < most) {
      const Stretch stretch =
          log->take(std::min<std::int64_t>(4096, most - std::ssize(start.examples)), 0, 1);
      if (stretch.examples == 0) break;
      std::ranges::copy(stretch.decode_own(), std::back_inserter(start.examples));
    }
    if (start.examples.empty()) throw input_error("{}: there are no examples in it", path.string());
    const auto read = static_cast<double>(start.examples.size());
    start.estimated_total =
        std::ssize(start.examples) < most ? read : std::max(read, read / log->share_read());
    return start;
  });
}

void append_line(const Example& example, std::string& text) {
  const auto out = std::back_inserter(text);
  fmt::format_to(out, "{}", example.label);
  for (const float count : example.counts) fmt::format_to(out, "\t{:.0f}", count);
  for (const std::uint32_t key : example.keys) fmt::format_to(out, "\t{:08x}", key);
  text += '\n';
}

}  // namespace shakedown::recsys
