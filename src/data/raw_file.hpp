// A file that is read or written in large blocks, past the page cache where that is allowed.
// Errors name the file.
#pragma once

#include <cstdint>
#include <filesystem>
#include <span>

namespace shakedown {

// Direct I/O needs buffers, offsets and lengths that are multiples of this.
constexpr std::size_t direct_alignment = 4096;

class RawFile {
 public:
  static RawFile open(const std::filesystem::path& path, bool direct);
  // Empties it if it exists. `bytes` are reserved where the file system can.
  static RawFile create(const std::filesystem::path& path, bool direct, std::int64_t bytes);
  // For writing and reading. It has no name, so nothing is left of it however the process ends.
  static RawFile scratch(const std::filesystem::path& folder);
  RawFile(RawFile&& other) noexcept;
  RawFile& operator=(RawFile&&) = delete;
  ~RawFile();

  [[nodiscard]] std::int64_t size() const;
  // With direct I/O both round the length up, so the buffer must have room for that. Fewer bytes
  // are read only at the end of the file.
  std::size_t read(std::span<char> buffer, std::int64_t offset) const;
  void write(std::span<const char> bytes, std::int64_t offset) const;
  // The file's last bytes, with no rounding up: a part of a block goes through the page cache.
  void write_end(std::span<const char> bytes, std::int64_t offset);
  // Cuts it to `bytes`, waits for the storage if `durable`, and closes it.
  void finish(std::int64_t bytes, bool durable);
  // Waits until it is on the storage.
  void sync() const;
  // Drops what this node has cached of it.
  void evict() const;

 private:
  RawFile(std::filesystem::path path, int flags);
  [[noreturn]] void fail(const char* doing) const;

  std::filesystem::path path_;
  bool is_direct_;
  int descriptor_;
};

// Whether a file can be read, or one made in a folder, with direct I/O.
bool allows_direct_reading(const std::filesystem::path& file);
bool allows_direct_writing(const std::filesystem::path& folder);

// Decides an --io of auto, and refuses direct where it is not `allowed`.
bool use_direct(const std::string& wanted, bool allowed, const std::filesystem::path& folder);

// Waits until what this node has written to the folder's file system is on the storage.
void flush_file_system(const std::filesystem::path& folder);

}  // namespace shakedown
