// As in MLPerf Storage, these are random bytes under a picture's name. Ours end with a checksum.
#include <algorithm>
#include <stdexcept>
#include <utility>

#include "benchmarks/storage/block_writer.hpp"
#include "benchmarks/storage/formats.hpp"

namespace shakedown::storage {
namespace {

constexpr std::uint32_t crc_start = 0xFFFFFFFF;

std::int64_t file_bytes(const Contents& contents) {
  return std::max<std::int64_t>(contents.sample_bytes(), sizeof crc_start);
}

void write(const Contents& contents, BlockWriter& file) {
  std::string ending;
  append_little_endian(
      ending, file.append_random(contents.key, file_bytes(contents) - 4, add_to_crc32c, crc_start));
  file.append(ending);
}

class OpaqueParser final : public Parser {
 public:
  explicit OpaqueParser(Checks checks) : has_checksum_(checks.checksums && checks.is_ours) {}

  void start(std::int64_t file_bytes) override {
    if (file_bytes == 0) throw std::runtime_error("it is truncated: it is empty");
    left_ = file_bytes;
    crc_ = crc_start;
  }

  // Bytes followed by their own CRC have a CRC of 0.
  std::int64_t take(std::span<const char> bytes) override {
    if (has_checksum_) crc_ = add_to_crc32c(crc_, bytes);
    left_ -= std::ssize(bytes);
    if (left_ > 0) return 0;
    if (has_checksum_ && crc_ != 0)
      throw std::runtime_error("it is corrupt: its checksum does not match");
    return 1;
  }

 private:
  bool has_checksum_;
  std::int64_t left_ = 0;
  std::uint32_t crc_ = crc_start;
};

}  // namespace

const Format jpeg_format{file_bytes, write, [](Checks checks) -> std::unique_ptr<Parser> {
                           return std::make_unique<OpaqueParser>(checks);
                         }};

}  // namespace shakedown::storage
