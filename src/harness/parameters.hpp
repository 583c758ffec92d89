// A parameter is declared once. That gives its flag, its TOML key, its help and its validation.
#pragma once

#include <cstdint>
#include <filesystem>
#include <set>
#include <string>
#include <vector>

#include "base/value.hpp"

namespace shakedown {

struct Parameter {
  enum class Kind : std::uint8_t {
    count,
    bytes,
    real,
    choice,
    word,
    text,
    input_path,
    input_paths,  // one to a line
    output_path,
    folder
  };

  std::string name;  // as stored: learning_rate
  Kind kind = Kind::text;
  std::string fallback;  // the default, as a user would type it; empty if there is none
  std::string help;
  double least = 0;
  double most = 0;
  std::vector<std::string> choices;
  std::string aliases;  // other flags for it, with commas: "-b,--minbytes"

  static Parameter count(std::string name, std::string fallback, double least, double most,
                         std::string help);
  static Parameter bytes(std::string name, std::string fallback, double least, double most,
                         std::string help);
  static Parameter real(std::string name, std::string fallback, double least, double most,
                        std::string help);
  // The first choice is the default.
  static Parameter choice(std::string name, std::vector<std::string> choices, std::string help);
  // The benchmark checks it. One that ends in .toml is a path.
  static Parameter word(std::string name, std::string fallback, std::string help);
  static Parameter text(std::string name, Kind kind, std::string help);

  [[nodiscard]] Parameter also(std::string flags) &&;

  [[nodiscard]] bool is_path() const {
    return kind == Kind::input_path || kind == Kind::input_paths || kind == Kind::output_path ||
           kind == Kind::folder;
  }
  // Commas in its text separate values, each of which makes a case.
  [[nodiscard]] bool takes_lists() const { return kind != Kind::text && !is_path(); }
  // What it accepts: "1 to 16".
  [[nodiscard]] std::string range() const;
  // A value as a user would type it: 10M.
  [[nodiscard]] std::string text_of(const Value& value) const;
  // `place` names the flag or the line of a suite, for the error.
  [[nodiscard]] Value parse(const std::string& text, const std::string& place) const;
};

bool names_toml_file(std::string_view text);

// --learning-rate for learning_rate, and back.
std::string flag_of(std::string name);
std::string name_of_flag(std::string flag);

// The values of one case.
struct Settings {
  Attributes values;
  std::set<std::string, std::less<>> given;  // by the user or the suite, not by default

  [[nodiscard]] bool has(std::string_view name) const { return values.contains(name); }
  [[nodiscard]] std::int64_t count(const std::string& name) const;
  [[nodiscard]] double real(const std::string& name) const;
  [[nodiscard]] bool on_gpu() const { return text("device") == "cuda"; }
  [[nodiscard]] std::vector<std::filesystem::path> paths(std::string_view name) const;
  // Empty if it is absent.
  [[nodiscard]] std::string text(std::string_view name) const { return text_of(values, name); }
};

}  // namespace shakedown
