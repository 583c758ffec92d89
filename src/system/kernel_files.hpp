// Reading /proc and /sys. A file that is absent or unreadable gives nothing.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace shakedown {

std::string read_kernel_file(const std::filesystem::path& path);

// Its entries, in the order of their names.
std::vector<std::filesystem::path> kernel_folder(const std::filesystem::path& path);

// The rest of the first line that starts with `key`, without the colon and blanks between them.
std::optional<std::string> kernel_field(const std::filesystem::path& path, std::string_view key);

// The number that such a field starts with. With no key, the number that the file starts with.
std::optional<std::int64_t> kernel_number(const std::filesystem::path& path,
                                          std::string_view key = {});

}  // namespace shakedown
