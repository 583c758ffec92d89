#include "data/raw_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <random>

#include "base/activity.hpp"
#include "base/error.hpp"
#include "kernels/host_array.hpp"
#include "kernels/portable.hpp"

namespace shakedown {

namespace fs = std::filesystem;

RawFile::RawFile(fs::path path, int flags)
    : path_(std::move(path)),
      is_direct_((flags & O_DIRECT) != 0),
      descriptor_(::open(path_.c_str(), flags | O_CLOEXEC, 0666)) {
  if (descriptor_ < 0) fail((flags & O_CREAT) != 0 ? "create" : "open");
}

RawFile::RawFile(RawFile&& other) noexcept
    : path_(std::move(other.path_)),
      is_direct_(other.is_direct_),
      descriptor_(std::exchange(other.descriptor_, -1)) {}

RawFile::~RawFile() {
  if (descriptor_ >= 0) ::close(descriptor_);
}

void RawFile::fail(const char* doing) const {
  throw run_error("cannot {} {}: {}", doing, path_.string(), last_system_error());
}

RawFile RawFile::open(const fs::path& path, bool direct) {
  return {path, O_RDONLY | (direct ? O_DIRECT : 0)};
}

// Writes within reserved space can run side by side; those that lengthen a file cannot.
RawFile RawFile::create(const fs::path& path, bool direct, std::int64_t bytes) {
  RawFile file(path, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | (direct ? O_DIRECT : 0));
  const auto reserved = round_up<std::int64_t>(bytes, direct_alignment);
  if (bytes > 4 << 20 && ::fallocate(file.descriptor_, 0, 0, reserved) != 0 &&
      (errno == ENOSPC || errno == EDQUOT)) {
    file.fail("write");
  }
  return file;
}

RawFile RawFile::scratch(const fs::path& folder) {
  RawFile file(folder / fmt::format("shakedown-{:08x}.scratch", std::random_device()()),
               O_RDWR | O_CREAT | O_EXCL);
  fs::remove(file.path_);
  return file;
}

std::int64_t RawFile::size() const {
  struct stat about{};
  if (::fstat(descriptor_, &about) != 0) fail("read");
  return about.st_size;
}

std::size_t RawFile::read(std::span<char> buffer, std::int64_t offset) const {
  const std::size_t wanted = is_direct_ ? round_up(buffer.size(), direct_alignment) : buffer.size();
  std::size_t done = 0;
  while (done < buffer.size() && (!is_direct_ || done % direct_alignment == 0)) {
    const ssize_t got = ::pread(descriptor_, buffer.data() + done, wanted - done,
                                offset + static_cast<off_t>(done));
    if (got < 0) fail("read");
    if (got == 0) break;
    done += static_cast<std::size_t>(got);
  }
  activity().beat();
  return std::min(done, buffer.size());
}

void RawFile::write(std::span<const char> bytes, std::int64_t offset) const {
  const std::size_t wanted = is_direct_ ? round_up(bytes.size(), direct_alignment) : bytes.size();
  for (std::size_t done = 0; done < wanted;) {
    const ssize_t written = ::pwrite(descriptor_, bytes.data() + done, wanted - done,
                                     offset + static_cast<off_t>(done));
    if (written < 0) fail("write");
    done += static_cast<std::size_t>(written);
  }
  activity().beat();
}

// Cutting a rounded block back to size would cost a read of it, and a second write.
void RawFile::write_end(std::span<const char> bytes, std::int64_t offset) {
  const std::size_t whole = is_direct_ ? bytes.size() / direct_alignment * direct_alignment : 0;
  write(bytes.first(whole), offset);
  if (std::exchange(is_direct_, false) && ::fcntl(descriptor_, F_SETFL, 0) != 0) fail("write");
  write(bytes.subspan(whole), offset + static_cast<std::int64_t>(whole));
}

void RawFile::finish(std::int64_t bytes, bool durable) {
  if (size() != bytes && ::ftruncate(descriptor_, bytes) != 0) fail("write");
  if (durable) sync();
  // A network file system may report a full disk only now.
  if (::close(std::exchange(descriptor_, -1)) != 0) fail("write");
  activity().beat();
}

// Some file systems have nothing to do for a folder, and say so.
void RawFile::sync() const {
  if (::fsync(descriptor_) != 0 && errno != EINVAL) fail("write");
}

void RawFile::evict() const {
  errno = ::posix_fadvise(descriptor_, 0, 0, POSIX_FADV_DONTNEED);
  if (errno != 0) fail("drop the cache of");
  activity().beat();
}

// Some file systems refuse at the opening, and some at the first transfer.
bool allows_direct_reading(const fs::path& file) {
  std::ignore = RawFile::open(file, false);  // so that any other fault is reported as itself
  const int descriptor = ::open(file.c_str(), O_RDONLY | O_DIRECT | O_CLOEXEC);
  if (descriptor < 0) return false;
  HostArray<char> block(direct_alignment);
  const bool works = ::read(descriptor, block.data(), block.size()) >= 0 || errno != EINVAL;
  ::close(descriptor);
  return works;
}

bool allows_direct_writing(const fs::path& folder) {
  const fs::path probe = folder / fmt::format(".shakedown-{:08x}.probe", std::random_device()());
  std::ignore = RawFile::create(probe, false, 0);
  const int descriptor = ::open(probe.c_str(), O_WRONLY | O_DIRECT | O_CLOEXEC);
  const HostArray<char> block(direct_alignment);
  const bool works =
      descriptor >= 0 && (::write(descriptor, block.data(), block.size()) >= 0 || errno != EINVAL);
  if (descriptor >= 0) ::close(descriptor);
  fs::remove(probe);
  return works;
}

bool use_direct(const std::string& wanted, bool allowed, const fs::path& folder) {
  if (wanted == "direct" && !allowed) {
    throw input_error("--io direct: the file system of {} refuses it; use --io buffered",
                      folder.string());
  }
  return allowed && wanted != "buffered";
}

void flush_file_system(const fs::path& folder) {
  const int descriptor = ::open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  const bool flushed = descriptor >= 0 && ::syncfs(descriptor) == 0;
  const std::string cause = last_system_error();
  if (descriptor >= 0) ::close(descriptor);
  if (!flushed) throw run_error("cannot write to {}: {}", folder.string(), cause);
}

}  // namespace shakedown
