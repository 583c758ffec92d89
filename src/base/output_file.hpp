// Files that appear whole or not at all.
#pragma once

#include <filesystem>
#include <string_view>
#include <vector>

namespace shakedown {

// Writes beside `path`, and takes that name only on commit().
class OutputFile {
 public:
  explicit OutputFile(const std::filesystem::path& path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  void write(std::string_view bytes);
  // For a library that writes the file itself.
  [[nodiscard]] const std::filesystem::path& temporary() const { return temporary_; }
  void commit();

 private:
  [[noreturn]] void fail() const;

  std::filesystem::path path_;
  std::filesystem::path temporary_;
  int descriptor_;
};

void publish_file(const std::filesystem::path& path, std::string_view bytes);

// Refuses a path that cannot be written, that is one of `inputs`, or that exists without `force`.
void check_output_path(const std::filesystem::path& path, bool force,
                       const std::vector<std::filesystem::path>& inputs = {});

std::filesystem::path folder_of(const std::filesystem::path& path);

}  // namespace shakedown
