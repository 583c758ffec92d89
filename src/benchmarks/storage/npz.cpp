// NumPy's archive: an uncompressed ZIP with the samples as x.npy and their labels as y.npy.
#include <fmt/format.h>
#include <isa-l/crc.h>

#include <algorithm>
#include <cstring>
#include <stdexcept>

#include "base/text.hpp"
#include "base/units.hpp"
#include "benchmarks/storage/block_writer.hpp"
#include "benchmarks/storage/formats.hpp"

namespace shakedown::storage {
namespace {

constexpr std::size_t array_header_bytes = 128;
constexpr std::size_t member_header_bytes = 55;
constexpr std::size_t end_record_bytes = 22;
constexpr std::size_t crc_offset = 14;
constexpr std::uint32_t in_zip64 = 0xFFFFFFFF;

std::uint32_t add_to_crc(std::uint32_t crc, std::span<const char> bytes) {
  return crc32_gzip_refl(crc, reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size());
}

template <class... Fields>
std::string packed(Fields... fields) {
  std::string bytes;
  (append_little_endian(bytes, fields), ...);
  return bytes;
}

using U16 = std::uint16_t;
using U32 = std::uint32_t;
using U64 = std::uint64_t;

std::string array_header(const char* type, const std::string& shape) {
  const std::string text =
      fmt::format("{{'descr': '{}', 'fortran_order': False, 'shape': ({}), }}", type, shape);
  return "\x93NUMPY" + packed(U16{1}, U16{array_header_bytes - 10}) +
         fmt::format("{:<{}}\n", text, array_header_bytes - 11);
}

struct Member {
  const char* name;
  U64 offset;
  U64 bytes;
  U32 crc = 0;

  // Version 4.5, no flags, stored, and dated 1980.
  [[nodiscard]] std::string common() const {
    return packed(U16{45}, U16{0}, U16{0}, U16{0}, U16{0x21}, crc);
  }

  [[nodiscard]] std::string local_header() const {
    return "PK\3\4" + common() + packed(in_zip64, in_zip64, U16{5}, U16{20}) + name +
           packed(U16{1}, U16{16}, bytes, bytes);
  }

  [[nodiscard]] std::string directory_entry(bool is_large) const {
    const auto field = [&](U64 value) { return is_large ? in_zip64 : static_cast<U32>(value); };
    const std::string extra = is_large ? packed(U16{1}, U16{24}, bytes, bytes, offset) : "";
    return "PK\1\2" + packed(U16{0x32D}) + common() +
           packed(field(bytes), field(bytes), U16{5}, static_cast<U16>(extra.size()), U16{0},
                  U16{0}, U16{0}, U32{0x1800000}, field(offset)) +
           name + extra;
  }
};

Member samples_member(const Contents& contents) {
  return {"x.npy", 0,
          array_header_bytes + static_cast<U64>(contents.sample_bytes() * contents.samples)};
}

// All that follows the samples.
std::string ending(const Contents& contents, const Member& x) {
  const std::string labels = array_header("<i8", fmt::format("{},", contents.samples)) +
                             std::string(8 * static_cast<std::size_t>(contents.samples), '\0');
  const Member y{"y.npy", member_header_bytes + x.bytes, labels.size(), add_to_crc(0, labels)};
  const U64 start = y.offset + member_header_bytes + y.bytes;
  const bool is_large = start >= in_zip64;
  const std::string directory = x.directory_entry(is_large) + y.directory_entry(is_large);
  const U64 size = directory.size();
  const std::string large_end =
      "PK\6\6" + packed(U64{44}, U16{45}, U16{45}, U32{0}, U32{0}, U64{2}, U64{2}, size, start) +
      "PK\6\7" + packed(U32{0}, start + size, U32{1});
  return y.local_header() + labels + directory + (is_large ? large_end : "") + "PK\5\6" +
         packed(U16{0}, U16{0}, U16{2}, U16{2}, static_cast<U32>(size),
                is_large ? in_zip64 : static_cast<U32>(start), U16{0});
}

std::int64_t file_bytes(const Contents& contents) {
  const Member x = samples_member(contents);
  return static_cast<std::int64_t>(member_header_bytes + x.bytes + ending(contents, x).size());
}

void write(const Contents& contents, BlockWriter& file) {
  Member x = samples_member(contents);
  const std::string header = array_header(
      "|u1", fmt::format("{}, {}, {}", contents.height, contents.width, contents.samples));
  file.append(x.local_header() + header);
  x.crc = file.append_random(contents.key, contents.sample_bytes() * contents.samples, add_to_crc,
                             add_to_crc(0, header));
  file.append(ending(contents, x));
  file.amend_start(crc_offset, packed(x.crc));
}

class NpzParser final : public Parser {
 public:
  explicit NpzParser(Checks checks) : checks_(checks) {}

  void start(std::int64_t file_bytes) override {
    if (file_bytes < std::int64_t{member_header_bytes + end_record_bytes})
      throw std::runtime_error("it is truncated, or not an npz file");
    size_ = static_cast<U64>(file_bytes);
    at_ = 0;
    crc_ = 0;
    tail_.clear();
  }

  std::int64_t take(std::span<const char> bytes) override {
    if (at_ == 0) read_headers({bytes.data(), bytes.size()});
    const auto within = [&](U64 begin, U64 end) {
      const auto clamped = [&](U64 offset) {
        return std::clamp(offset, at_, at_ + bytes.size()) - at_;
      };
      return bytes.subspan(clamped(begin), clamped(end) - clamped(begin));
    };
    if (checks_.checksums) crc_ = add_to_crc(crc_, within(begin_, end_));
    const auto last = within(size_ - end_record_bytes, size_);
    tail_.append(last.data(), last.size());
    at_ += bytes.size();
    if (at_ < size_) return 0;
    if (!tail_.starts_with("PK\5\6"))
      throw std::runtime_error("it is truncated: the archive has no end");
    if (checks_.checksums && crc_ != stated_crc_)
      throw std::runtime_error("it is corrupt: its checksum does not match");
    return samples_;
  }

 private:
  template <class Number>
  static Number field(std::string_view bytes, std::size_t offset) {
    if (offset + sizeof(Number) > bytes.size())
      throw std::runtime_error("it is corrupt: its header is too long");
    Number number = 0;
    std::memcpy(&number, bytes.data() + offset, sizeof number);
    return number;
  }

  void read_headers(std::string_view bytes) {
    if (!bytes.starts_with("PK\3\4")) throw std::runtime_error("it is corrupt, or not an npz file");
    if (field<U16>(bytes, 8) != 0)
      throw std::runtime_error("it is compressed; generate it with no compression");
    stated_crc_ = field<U32>(bytes, crc_offset);
    const std::size_t extra = 30U + field<U16>(bytes, 26);
    const U64 length =
        field<U32>(bytes, 22) == in_zip64 ? field<U64>(bytes, extra + 4) : field<U32>(bytes, 22);
    begin_ = extra + field<U16>(bytes, 28);
    if (length > size_ || begin_ + length > size_) {
      throw std::runtime_error(fmt::format(
          "it is truncated: it has {} bytes and its array alone needs {}", size_, length));
    }
    end_ = begin_ + length;

    // The samples are the last of three axes.
    const std::string_view header = bytes.substr(std::min<std::size_t>(begin_, bytes.size()), 256);
    const std::size_t open = header.find("'shape': (");
    const std::size_t close = header.find(')', open);
    if (close == std::string_view::npos)
      throw std::runtime_error("it is corrupt: its array has no shape");
    const std::vector<std::string> axes = split(header.substr(open + 10, close - open - 10), ',');
    samples_ = axes.size() == 3 ? parse_count(axes[2]).value_or(0) : 1;
    if (samples_ < 1) throw std::runtime_error("it is corrupt: its array has no samples");
  }

  Checks checks_;
  U64 size_ = 0;
  U64 at_ = 0;
  U64 begin_ = 0;  // of the first member's data
  U64 end_ = 0;
  U32 stated_crc_ = 0;
  U32 crc_ = 0;
  std::int64_t samples_ = 0;
  std::string tail_;
};

}  // namespace

const Format npz_format{file_bytes, write, [](Checks checks) -> std::unique_ptr<Parser> {
                          return std::make_unique<NpzParser>(checks);
                        }};

}  // namespace shakedown::storage
