#include "base/output_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <random>

#include "base/activity.hpp"
#include "base/error.hpp"

namespace shakedown {

namespace fs = std::filesystem;

// A link is followed, so that the rename replaces its target and not the link.
OutputFile::OutputFile(const fs::path& path)
    : path_(fs::weakly_canonical(path)),
      temporary_(folder_of(path_) / fmt::format(".shakedown-{:08x}.part", std::random_device()())),
      descriptor_(::open(temporary_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666)) {
  if (descriptor_ < 0) fail();
}

OutputFile::~OutputFile() {
  if (descriptor_ < 0) return;
  ::close(descriptor_);
  ::unlink(temporary_.c_str());
}

void OutputFile::write(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor_, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) fail();
    if (written > 0) bytes.remove_prefix(static_cast<std::size_t>(written));
    activity().beat();
  }
}

void OutputFile::commit() {
  if (::fsync(descriptor_) != 0 || std::rename(temporary_.c_str(), path_.c_str()) != 0) fail();
  ::close(std::exchange(descriptor_, -1));
}

void OutputFile::fail() const {
  throw run_error("cannot write {}: {}", path_.string(), last_system_error());
}

void publish_file(const fs::path& path, std::string_view bytes) {
  OutputFile file(path);
  file.write(bytes);
  file.commit();
}

void check_output_path(const fs::path& path, bool force, const std::vector<fs::path>& inputs) {
  const fs::path folder = folder_of(path);
  std::error_code ignored;
  if (::access((folder / ".").c_str(), W_OK | X_OK) != 0) {
    throw input_error("cannot write {}: folder {}: {}", path.string(), folder.string(),
                      last_system_error());
  }
  if (!fs::exists(path, ignored)) return;
  if (!fs::is_regular_file(path, ignored)) {
    throw input_error("cannot write {}: it is a folder or a device; name a file", path.string());
  }
  for (const fs::path& input : inputs) {
    if (fs::equivalent(path, input, ignored)) {
      throw input_error("{} is an input of this command; write to another file", path.string());
    }
  }
  if (!force) {
    throw input_error("{} exists; choose another name, or add --force to overwrite it",
                      path.string());
  }
}

fs::path folder_of(const fs::path& path) {
  return path.has_parent_path() ? path.parent_path() : fs::path(".");
}

}  // namespace shakedown
