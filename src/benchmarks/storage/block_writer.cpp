#include "benchmarks/storage/block_writer.hpp"

#include <algorithm>
#include <cstring>

#include "base/error.hpp"
#include "kernels/random.hpp"
#include "kernels/random_bytes.hpp"
#include "system/interruption.hpp"

namespace shakedown::storage {

void BlockWriter::advance(std::size_t count) {
  filled_ += count;
  if (filled_ < block_bytes) return;
  if (interruption_requested()) throw Error(ExitStatus::interrupted, "interrupted");
  if (written_ == 0) std::memcpy(buffer_ + block_bytes, buffer_, direct_alignment);
  file_.write({buffer_, filled_}, written_);
  written_ += static_cast<std::int64_t>(std::exchange(filled_, 0));
}

void BlockWriter::append(std::string_view bytes) {
  while (!bytes.empty()) {
    const std::size_t count = bytes.copy(buffer_ + filled_, block_bytes - filled_);
    bytes.remove_prefix(count);
    advance(count);
  }
}

std::uint32_t BlockWriter::append_random(std::uint64_t key, std::int64_t count, Checksum add,
                                         std::uint32_t checksum) {
  constexpr std::size_t piece_bytes = 32 << 10;  // still in the first cache when it is summed
  for (auto left = static_cast<std::size_t>(count); left > 0;) {
    const std::span piece(buffer_ + filled_, std::min({left, piece_bytes, block_bytes - filled_}));
    fill_random(hash_combine(key, static_cast<std::uint64_t>(written_) + filled_), piece);
    checksum = add(checksum, piece);
    left -= piece.size();
    advance(piece.size());
  }
  return checksum;
}

void BlockWriter::amend_start(std::size_t offset, std::string_view bytes) {
  char* page = written_ == 0 ? buffer_ : buffer_ + block_bytes;
  bytes.copy(page + offset, bytes.size());
  if (written_ > 0) file_.write({page, direct_alignment}, 0);
}

void BlockWriter::finish() {
  file_.write_end({buffer_, filled_}, written_);
  file_.finish(written_ + static_cast<std::int64_t>(filled_), false);
}

}  // namespace shakedown::storage
