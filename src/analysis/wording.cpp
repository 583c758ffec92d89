#include "analysis/wording.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "base/units.hpp"

namespace shakedown {
namespace {

std::string three_digits(double value) {
  return std::abs(value) >= 999.5 ? fmt::format("{:.0f}", value) : fmt::format("{:.3g}", value);
}

}  // namespace

std::string rounded(double value, std::string_view unit) {
  if (!std::isfinite(value)) return "-";
  if (unit == "1") return format_quantity(value, unit);
  if (unit == "s" && value >= 3600) return three_digits(value / 3600) + " h";
  if (unit == "s" && value >= 120) return three_digits(value / 60) + " min";
  const std::string exact = format_quantity(value, unit);
  const std::size_t space = exact.find(' ');
  return three_digits(parse_real(exact.substr(0, space)).value_or(NAN)) + exact.substr(space);
}

std::string money(double amount, std::string_view currency) {
  if (!std::isfinite(amount)) return "-";
  const int zeros = amount > 0 ? static_cast<int>(-std::floor(std::log10(amount))) : 0;
  return std::string(trim(fmt::format("{:.{}f} {}", amount, std::max(2, zeros + 2), currency)));
}

std::string percent(double fraction) {
  if (!std::isfinite(fraction)) return "-";
  return fmt::format("{:.{}f}%", 100 * fraction, std::abs(fraction) < 0.0995 ? 1 : 0);
}

std::string times(double ratio) {
  if (!std::isfinite(ratio)) return "-";
  return (ratio < 10 ? fmt::format("{:.2f}", ratio) : three_digits(ratio)) + "×";
}

std::string spread_of(const Metric& metric) {
  return metric.repeats.size() < 2 ? "-" : "±" + percent(relative_spread(metric.repeats) / 2);
}

std::string plain_name(const std::string& metric) {
  static const std::map<std::string, std::string> known{
      {"train_seconds", "training time"},
      {"seconds_to_target", "time to the target"},
      {"seconds", "latency"},
      {"bus_bytes_per_second", "bus bandwidth"},
      {"triad_bytes_per_second", "memory bandwidth"},
      {"read_bytes_per_second", "read bandwidth"},
      {"write_bytes_per_second", "write bandwidth"}};
  if (known.contains(metric)) return known.at(metric);
  const std::vector<std::string> words = split(metric, '_');
  return words.size() == 3 && words[0] == "gemm" ? words[1] + " matrix products" : join(words, " ");
}

std::string listed(std::vector<std::string> items, std::size_t most) {
  if (items.size() > most + 1) {
    const std::size_t rest = items.size() - most;
    items.resize(most);
    items.push_back(fmt::format("{} more", rest));
  }
  if (items.size() < 2) return join(items, "");
  return join({items.begin(), items.end() - 1}, ", ") + " and " + items.back();
}

}  // namespace shakedown
