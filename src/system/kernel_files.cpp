#include "system/kernel_files.hpp"

#include <algorithm>
#include <fstream>
#include <sstream>

#include "base/text.hpp"
#include "base/units.hpp"

namespace shakedown {

std::string read_kernel_file(const std::filesystem::path& path) {
  std::ostringstream text;
  text << std::ifstream(path).rdbuf();
  return std::string(trim(text.str()));
}

std::vector<std::filesystem::path> kernel_folder(const std::filesystem::path& path) {
  std::error_code absent;
  std::vector<std::filesystem::path> entries(std::filesystem::directory_iterator(path, absent), {});
  std::ranges::sort(entries);
  return entries;
}

std::optional<std::string> kernel_field(const std::filesystem::path& path, std::string_view key) {
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    if (!line.starts_with(key)) continue;
    const std::size_t value = line.find_first_not_of(": \t", key.size());
    if (value != std::string::npos && (key.empty() || value > key.size()))
      return line.substr(value);
  }
  return std::nullopt;
}

std::optional<std::int64_t> kernel_number(const std::filesystem::path& path, std::string_view key) {
  const auto field = kernel_field(path, key);
  return field ? parse_count(field->substr(0, field->find(' '))) : std::nullopt;
}

}  // namespace shakedown
