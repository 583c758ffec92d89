// TensorFlow's records: a length, its checksum, an Example with `image` and `size`, and its
// checksum.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <stdexcept>

#include "benchmarks/storage/block_writer.hpp"
#include "benchmarks/storage/formats.hpp"

namespace shakedown::storage {
namespace {

constexpr std::size_t head_bytes = 12;
constexpr std::size_t foot_bytes = 4;
constexpr std::uint32_t crc_start = 0xFFFFFFFF;

std::uint32_t masked(std::uint32_t crc) { return std::rotr(~crc, 15) + 0xA282EAD8U; }

std::string varint(std::uint64_t number) {
  std::string bytes;
  for (; number >= 0x80; number >>= 7) bytes += static_cast<char>(number | 0x80);
  return bytes + static_cast<char>(number);
}

// The start of protobuf field `number`, which holds `start` and then `more` bytes.
std::string field(int number, const std::string& start, std::uint64_t more = 0) {
  return static_cast<char>(number << 3 | 2) + varint(start.size() + more) + start;
}

// What stands round a sample's bytes.
struct Wrapping {
  std::string head;
  std::string before;
  std::string after;
  std::int64_t record_bytes;

  explicit Wrapping(const Contents& contents) {
    const auto image = static_cast<std::uint64_t>(contents.sample_bytes());
    after = field(
        1, field(1, "size") +
               field(2, field(3, field(1, varint(static_cast<std::uint64_t>(contents.height))))));
    const std::string feature = field(2, field(1, field(1, "", image), image), image);
    before = field(1, field(1, field(1, "image") + feature, image), image + after.size());
    const std::uint64_t length = before.size() + image + after.size();
    append_little_endian(head, length);
    append_little_endian(head, masked(add_to_crc32c(crc_start, head)));
    record_bytes = static_cast<std::int64_t>(head_bytes + length + foot_bytes);
  }
};

std::int64_t file_bytes(const Contents& contents) {
  return contents.samples * Wrapping(contents).record_bytes;
}

void write(const Contents& contents, BlockWriter& file) {
  const Wrapping wrapping(contents);
  const std::string opening = wrapping.head + wrapping.before;
  const std::uint32_t opening_crc = add_to_crc32c(crc_start, wrapping.before);
  for (std::int64_t sample = 0; sample < contents.samples; ++sample) {
    file.append(opening);
    const std::uint32_t crc =
        file.append_random(contents.key, contents.sample_bytes(), add_to_crc32c, opening_crc);
    const std::uint32_t foot = masked(add_to_crc32c(crc, wrapping.after));
    file.append(wrapping.after);
    file.append({reinterpret_cast<const char*>(&foot), sizeof foot});
  }
}

class RecordParser final : public Parser {
 public:
  explicit RecordParser(Checks checks) : checks_(checks) {}

  void start(std::int64_t file_bytes) override {
    unframed_ = static_cast<std::uint64_t>(file_bytes);
    records_ = 0;
    next_record();
    if (file_bytes == 0) fail("is missing: the file is empty");
  }

  std::int64_t take(std::span<const char> bytes) override {
    const std::int64_t before = records_;
    while (!bytes.empty()) {
      if (framed_ == head_bytes && data_left_ > 0) {
        const auto data = bytes.first(std::min(data_left_, bytes.size()));
        if (checks_.checksums) crc_ = add_to_crc32c(crc_, data);
        data_left_ -= data.size();
        bytes = bytes.subspan(data.size());
        continue;
      }
      const std::size_t count =
          std::min((framed_ < head_bytes ? head_bytes : frame_.size()) - framed_, bytes.size());
      std::memcpy(&frame_[framed_], bytes.data(), count);
      framed_ += count;
      bytes = bytes.subspan(count);
      if (framed_ == head_bytes) read_head();
      if (framed_ == frame_.size()) read_foot();
    }
    return records_ - before;
  }

 private:
  [[noreturn]] void fail(const char* cause) const {
    throw std::runtime_error(fmt::format("record {} {}", records_ + 1, cause));
  }

  [[nodiscard]] bool matches(std::size_t offset, std::uint32_t crc) const {
    const std::uint32_t expected = masked(crc);
    return std::memcmp(&frame_[offset], &expected, sizeof expected) == 0;
  }

  void next_record() {
    framed_ = 0;
    crc_ = crc_start;
    if (unframed_ > 0 && unframed_ < frame_.size()) fail("is truncated");
  }

  void read_head() {
    if (!matches(8, add_to_crc32c(crc_start, {frame_.data(), 8})))
      fail("is corrupt: the checksum of its length does not match");
    std::memcpy(&data_left_, frame_.data(), sizeof data_left_);
    if (unframed_ < frame_.size() || data_left_ > unframed_ - frame_.size()) fail("is truncated");
    unframed_ -= frame_.size() + data_left_;
  }

  void read_foot() {
    if (checks_.checksums && !matches(head_bytes, crc_))
      fail("is corrupt: its checksum does not match");
    ++records_;
    next_record();
  }

  Checks checks_;
  std::array<char, head_bytes + foot_bytes> frame_{};
  std::size_t framed_ = 0;
  std::uint64_t data_left_ = 0;
  std::uint64_t unframed_ = 0;  // bytes of the file past the records whose heads have been read
  std::uint32_t crc_ = crc_start;
  std::int64_t records_ = 0;
};

}  // namespace

const Format tfrecord_format{file_bytes, write, [](Checks checks) -> std::unique_ptr<Parser> {
                               return std::make_unique<RecordParser>(checks);
                             }};

std::string tfrecord_index(const Contents& contents) {
  const std::int64_t length = Wrapping(contents).record_bytes;
  std::string lines;
  for (std::int64_t sample = 0; sample < contents.samples; ++sample)
    fmt::format_to(std::back_inserter(lines), "{} {}\n", sample * length, length);
  return lines;
}

}  // namespace shakedown::storage
