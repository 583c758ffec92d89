#include "base/units.hpp"

#include <fmt/format.h>

#include <array>
#include <charconv>
#include <cmath>

#include "base/text.hpp"

namespace shakedown {
namespace {

template <class Number>
std::optional<Number> parse_whole_text(std::string_view text) {
  text = trim(text);
  Number number{};
  const char* last = text.data() + text.size();
  const auto [end, error] = std::from_chars(text.data(), last, number);
  if (error != std::errc() || end != last) return std::nullopt;
  return number;
}

// A number times `base` to the power that its suffix (k, m, g or t) stands for.
std::optional<double> parse_scaled(std::string text, double base) {
  constexpr std::string_view suffixes = "kmgt";
  const std::size_t power = text.empty() ? std::string_view::npos : suffixes.find(text.back());
  double factor = 1;
  if (power != std::string_view::npos) {
    factor = std::pow(base, static_cast<double>(power + 1));
    text.pop_back();
  }
  const auto number = parse_real(text);
  constexpr double largest_exact = 0x1p53;
  if (!number || std::abs(*number * factor) > largest_exact) return std::nullopt;
  return *number * factor;
}

std::string four_digits(double value) {
  const double size = std::abs(value);
  if (size >= 999.95) return fmt::format("{:.0f}", value);
  return size == 0 ? "0" : fmt::format("{:#.4g}", value);
}

std::string with_prefix(double value, double base, std::string_view mark, std::string_view unit) {
  const std::array prefixes{"", base == 1000 ? "k" : "K", "M", "G", "T", "P", "E"};
  std::size_t power = 0;
  for (; std::abs(value) >= base && power + 1 < prefixes.size(); ++power) value /= base;
  if (power == 0 && value == std::round(value)) return fmt::format("{:.0f} {}", value, unit);
  return fmt::format("{} {}{}{}", four_digits(value), prefixes[power], power > 0 ? mark : "", unit);
}

}  // namespace

std::optional<double> parse_real(std::string_view text) {
  const auto number = parse_whole_text<double>(text);
  return number && std::isfinite(*number) ? number : std::nullopt;
}

std::optional<std::int64_t> parse_count(std::string_view text) {
  if (const auto plain = parse_whole_text<std::int64_t>(text)) return plain;
  const auto scaled = parse_scaled(lower_case(trim(text)), 1000);
  // The tolerance admits 1.1k, which is not a whole number in binary.
  if (!scaled || std::abs(*scaled - std::round(*scaled)) > 1e-15 * std::abs(*scaled)) {
    return std::nullopt;
  }
  return std::llround(*scaled);
}

std::optional<std::int64_t> parse_bytes(std::string_view text) {
  std::string lowered = lower_case(trim(text));
  if (lowered.ends_with("ib")) lowered.resize(lowered.size() - 2);
  if (lowered.ends_with('b')) lowered.pop_back();
  const auto scaled = parse_scaled(lowered, 1024);
  if (!scaled) return std::nullopt;
  return std::llround(*scaled);
}

std::string format_count(std::int64_t count) {
  constexpr std::array suffixes{"", "k", "M", "G", "T"};
  std::size_t power = 0;
  for (; count != 0 && count % 1000 == 0 && power + 1 < suffixes.size(); ++power) count /= 1000;
  return fmt::format("{}{}", count, suffixes[power]);
}

std::string format_exact_bytes(std::int64_t bytes) {
  std::string_view suffixes = "KMGT";
  std::string_view suffix;
  for (; bytes != 0 && bytes % 1024 == 0 && !suffixes.empty(); bytes /= 1024) {
    suffix = suffixes.substr(0, 1);
    suffixes.remove_prefix(1);
  }
  return fmt::format("{}{}", bytes, suffix);
}

std::string format_bytes(double bytes) { return with_prefix(bytes, 1024, "i", "B"); }

std::string format_seconds(double seconds) {
  if (seconds == 0 || seconds >= 1) return four_digits(seconds) + " s";
  return seconds >= 1e-3 ? four_digits(seconds * 1e3) + " ms" : four_digits(seconds * 1e6) + " us";
}

std::string format_quantity(double value, std::string_view unit) {
  if (!std::isfinite(value)) return fmt::format("{}", value);
  if (unit == "s") return format_seconds(value);
  if (unit == "B") return format_bytes(value);
  if (unit == "°C") return fmt::format("{:.0f} °C", value);
  if (unit == "1") {
    const bool whole = value == std::round(value) && std::abs(value) < 1e15;
    return whole ? fmt::format("{:.0f}", value) : fmt::format("{:#.5g}", value);
  }
  return with_prefix(value, 1000, "", unit.starts_with("1/") ? unit.substr(1) : unit);
}

}  // namespace shakedown
