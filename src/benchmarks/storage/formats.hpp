// The file formats of the data sets: writing one, and following one as it is read.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>

#include "kernels/handle.hpp"

namespace shakedown::storage {

class BlockWriter;

struct Contents {
  std::int64_t height;  // a sample has this many bytes, times the width
  std::int64_t width;
  std::int64_t samples;
  std::uint64_t key;  // of its random bytes

  [[nodiscard]] std::int64_t sample_bytes() const { return height * width; }
};

// Takes a file's bytes in order. It throws the cause, without the name, if they are wrong.
class Parser : public Handle {
 public:
  virtual void start(std::int64_t file_bytes) = 0;
  // Returns the number of samples that these bytes complete.
  virtual std::int64_t take(std::span<const char> bytes) = 0;
};

struct Checks {
  bool checksums;  // of the data. Framing and length are always checked
  bool is_ours;
};

struct Format {
  std::int64_t (*file_bytes)(const Contents&);
  void (*write)(const Contents&, BlockWriter&);
  std::unique_ptr<Parser> (*make_parser)(Checks);
};

const Format& format_named(const std::string& name);
extern const Format npz_format;
extern const Format tfrecord_format;
extern const Format jpeg_format;

// The lines of DALI's index: the offset and length of each record.
std::string tfrecord_index(const Contents& contents);

// Reads the whole file. Errors name it.
std::int64_t parse_file(Parser& parser, const std::string& path, bool direct);
// From the start of the file, where that shows it.
std::int64_t samples_in(const std::string& format, const std::string& path);

// Without the inversions at the start and the end, which the caller does.
std::uint32_t add_to_crc32c(std::uint32_t crc, std::span<const char> bytes);

template <class Number>
void append_little_endian(std::string& bytes, Number number) {
  bytes.append(reinterpret_cast<const char*>(&number), sizeof number);
}

}  // namespace shakedown::storage
