#include "benchmarks/storage/formats.hpp"

#include <isa-l/crc.h>

#include <bit>

#include "base/error.hpp"
#include "data/raw_file.hpp"
#include "kernels/host_array.hpp"

namespace shakedown::storage {

static_assert(std::endian::native == std::endian::little);

const Format& format_named(const std::string& name) {
  if (name == "npz") return npz_format;
  return name == "tfrecord" ? tfrecord_format : jpeg_format;
}

std::int64_t parse_file(Parser& parser, const std::string& path, bool direct) {
  const RawFile file = RawFile::open(path, direct);
  HostArray<char> block(1 << 20);
  std::int64_t samples = 0;
  try {
    const std::int64_t size = file.size();
    parser.start(size);
    for (std::int64_t offset = 0; offset < size;) {
      const std::size_t got = file.read(block.span(), offset);
      if (got == 0) throw std::runtime_error("it shrank while it was read");
      samples += parser.take(block.span().first(got));
      offset += static_cast<std::int64_t>(got);
    }
  } catch (const Error&) {
    throw;
  } catch (const std::runtime_error& fault) {
    throw run_error("{}: {}", path, fault.what());
  }
  return samples;
}

std::int64_t samples_in(const std::string& format, const std::string& path) {
  const RawFile file = RawFile::open(path, false);
  // DLIO's records within a file have one length, which saves reading it all.
  std::uint64_t length = 0;
  if (format == "tfrecord" &&
      file.read({reinterpret_cast<char*>(&length), sizeof length}, 0) == sizeof length) {
    const auto size = static_cast<std::uint64_t>(file.size());
    if (length < size && size % (length + 16) == 0)
      return static_cast<std::int64_t>(size / (length + 16));
  }
  return parse_file(*format_named(format).make_parser({false, false}), path, false);
}

std::uint32_t add_to_crc32c(std::uint32_t crc, std::span<const char> bytes) {
  return crc32_iscsi(reinterpret_cast<unsigned char*>(const_cast<char*>(bytes.data())),
                     static_cast<int>(bytes.size()), crc);
}

}  // namespace shakedown::storage
