#include "harness/parameters.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "base/units.hpp"

namespace shakedown {

Parameter Parameter::count(std::string name, std::string fallback, double least, double most,
                           std::string help) {
  return {std::move(name), Kind::count, std::move(fallback), std::move(help), least, most, {}, {}};
}

Parameter Parameter::bytes(std::string name, std::string fallback, double least, double most,
                           std::string help) {
  return {std::move(name), Kind::bytes, std::move(fallback), std::move(help), least, most, {}, {}};
}

Parameter Parameter::real(std::string name, std::string fallback, double least, double most,
                          std::string help) {
  return {std::move(name), Kind::real, std::move(fallback), std::move(help), least, most, {}, {}};
}

Parameter Parameter::choice(std::string name, std::vector<std::string> choices, std::string help) {
  std::string first = choices.at(0);
  return {std::move(name),
          Kind::choice,
          std::move(first),
          std::move(help),
          0,
          0,
          std::move(choices),
          {}};
}

Parameter Parameter::word(std::string name, std::string fallback, std::string help) {
  return {std::move(name), Kind::word, std::move(fallback), std::move(help), 0, 0, {}, {}};
}

Parameter Parameter::text(std::string name, Kind kind, std::string help) {
  return {std::move(name), kind, "", std::move(help), 0, 0, {}, {}};
}

Parameter Parameter::also(std::string flags) && {
  aliases = std::move(flags);
  return std::move(*this);
}

std::string Parameter::range() const {
  switch (kind) {
    case Kind::count:
      return format_count(std::llround(least)) + " to " + format_count(std::llround(most));
    case Kind::bytes:
      return format_bytes(least) + " to " + format_bytes(most);
    case Kind::real:
      return fmt::format("{:g} to {:g}", least, most);
    case Kind::choice:
      return join(choices, "|");
    default:
      if (kind == Kind::folder) return "FOLDER";
      return is_path() ? "FILE" : "TEXT";
  }
}

std::string Parameter::text_of(const Value& value) const {
  if (kind == Kind::count) return format_count(std::get<std::int64_t>(value));
  if (kind == Kind::bytes) return format_exact_bytes(std::get<std::int64_t>(value));
  return printable(to_text(value));
}

Value Parameter::parse(const std::string& text, const std::string& place) const {
  const auto within_range = [&](auto number, const char* wanted) -> Value {
    if (!number) throw input_error("{}: {} is not {}", place, excerpt(text), wanted);
    if (static_cast<double>(*number) < least || static_cast<double>(*number) > most) {
      throw input_error("{}: {} is out of range; use {}", place, text, range());
    }
    return *number;
  };
  switch (kind) {
    case Kind::count:
      return within_range(parse_count(text), "a whole number such as 500 or 10M");
    case Kind::bytes:
      return within_range(parse_bytes(text), "a size such as 64K or 8GiB");
    case Kind::real:
      return within_range(parse_real(text), "a number such as 0.1");
    case Kind::choice:
      if (std::ranges::count(choices, lower_case(trim(text))) > 0) return lower_case(trim(text));
      throw input_error("{}: {} is not a choice; {}", place, excerpt(text),
                        suggestion(text, choices));
    default:
      if (text.empty()) throw input_error("{}: the value is empty", place);
      return kind == Kind::word && !names_toml_file(text) ? lower_case(trim(text)) : text;
  }
}

bool names_toml_file(std::string_view text) { return lower_case(text).ends_with(".toml"); }

std::string flag_of(std::string name) {
  std::ranges::replace(name, '_', '-');
  return "--" + name;
}

std::string name_of_flag(std::string flag) {
  flag.erase(0, flag.find_first_not_of('-'));
  std::ranges::replace(flag, '-', '_');
  return flag;
}

std::int64_t Settings::count(const std::string& name) const {
  return std::get<std::int64_t>(values.at(name));
}

std::vector<std::filesystem::path> Settings::paths(std::string_view name) const {
  const std::vector<std::string> lines = split(text(name), '\n');
  return {lines.begin(), lines.end()};
}

double Settings::real(const std::string& name) const { return std::get<double>(values.at(name)); }

}  // namespace shakedown
