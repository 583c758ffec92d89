#include "base/value.hpp"

#include <fmt/format.h>

namespace shakedown {

std::string to_text(const Value& value) {
  return std::visit([](const auto& held) { return fmt::format("{}", held); }, value);
}

std::string text_of(const Attributes& attributes, std::string_view name) {
  const auto found = attributes.find(name);
  return found == attributes.end() ? std::string() : to_text(found->second);
}

}  // namespace shakedown
