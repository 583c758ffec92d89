// The scalar that parameters and stored attributes are made of.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <variant>

namespace shakedown {

using Value = std::variant<std::int64_t, double, std::string>;
using Attributes = std::map<std::string, Value, std::less<>>;

// Numbers come out in the shortest form that reads back exactly.
std::string to_text(const Value& value);

// The text of an attribute, or nothing if it is absent.
std::string text_of(const Attributes& attributes, std::string_view name);

}  // namespace shakedown
