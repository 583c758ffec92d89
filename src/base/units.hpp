// Numbers with suffixes, read and written: counts are decimal (10M), byte sizes binary (8G).
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace shakedown {

// Each gives nothing unless the whole text is one finite number of its kind.
std::optional<double> parse_real(std::string_view text);
std::optional<std::int64_t> parse_count(std::string_view text);
std::optional<std::int64_t> parse_bytes(std::string_view text);

// Exact, so that they can be read back.
std::string format_count(std::int64_t count);
std::string format_exact_bytes(std::int64_t bytes);
// Rounded for reading.
std::string format_bytes(double bytes);
std::string format_seconds(double seconds);
std::string format_quantity(double value, std::string_view unit);

}  // namespace shakedown
