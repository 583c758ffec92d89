// Streams a file of any size through one buffer.
#pragma once

#include <string_view>

#include "data/raw_file.hpp"

namespace shakedown::storage {

class BlockWriter {
 public:
  static constexpr std::size_t block_bytes = std::size_t{4} << 20;
  // A block, and a copy of the file's first page.
  static constexpr std::size_t buffer_bytes = block_bytes + direct_alignment;

  BlockWriter(RawFile file, char* buffer) : file_(std::move(file)), buffer_(buffer) {}

  void append(std::string_view bytes);
  // Random bytes that depend on the key and their place. Returns the checksum, taken on over them.
  using Checksum = std::uint32_t (*)(std::uint32_t, std::span<const char>);
  std::uint32_t append_random(std::uint64_t key, std::int64_t count, Checksum add,
                              std::uint32_t checksum);
  // Overwrites bytes within the first page.
  void amend_start(std::size_t offset, std::string_view bytes);
  void finish();

 private:
  void advance(std::size_t count);

  RawFile file_;
  char* buffer_;
  std::size_t filled_ = 0;
  std::int64_t written_ = 0;
};

}  // namespace shakedown::storage
