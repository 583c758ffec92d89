// The files of inputs/, which the build puts into the program.
#pragma once

#include <span>
#include <string_view>

namespace shakedown {

struct BuiltInInput {
  std::string_view path;  // under inputs/
  std::string_view text;
};

std::span<const BuiltInInput> built_in_inputs();

}  // namespace shakedown
