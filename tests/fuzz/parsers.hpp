// Every parser of ours on any bytes. They may refuse them; they may not crash, and how the bytes
// are shared out or cut up may not change the result.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace shakedown::fuzz {

// The first byte chooses the parser. Returns whether the rest was accepted, and throws
// std::logic_error if two readings differ. `folder` is for a scratch file.
bool parse_any(std::string_view bytes, const std::filesystem::path& folder);

// Inputs that are accepted, for mutation to start from.
std::vector<std::string> seeds(const std::filesystem::path& folder);

}  // namespace shakedown::fuzz
