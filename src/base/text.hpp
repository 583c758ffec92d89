// Small pieces of text handling for messages and tables.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace shakedown {

std::string_view trim(std::string_view text);
std::string lower_case(std::string_view text);
std::vector<std::string> split(std::string_view text, char separator);
std::string join(const std::vector<std::string>& parts, std::string_view separator);
// For a short list that keeps the order in which its items first came.
void add_once(std::vector<std::string>& items, const std::string& item);

// Bytes that are not UTF-8 become U+FFFD, so that readers of a stored text cannot choke on it.
std::string valid_utf8(std::string_view text);

// Control characters written as escapes, so that a user's text cannot steer the terminal.
std::string printable(std::string_view text);

// In double quotes, printable, and cut short if it is long.
std::string excerpt(std::string_view text);

// Quoted if a shell would otherwise take it for anything but one literal word.
std::string shell_word(std::string_view text);
std::string shell_line(const std::vector<std::string>& words);

// "did you mean X?" if one of `known` is close to `typed`, and otherwise the whole list.
std::string suggestion(std::string_view typed, const std::vector<std::string>& known);

// "1 rank", "2 ranks".
std::string counted(std::int64_t count, std::string_view noun);

// Columns two spaces apart. Those from `first_right_aligned` on are aligned to the right.
std::string format_table(const std::vector<std::vector<std::string>>& rows,
                         std::size_t first_right_aligned = std::string::npos);

std::optional<std::string> environment_variable(const char* name);

}  // namespace shakedown
