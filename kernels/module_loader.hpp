// Code that is loaded on first use. The program's run path leads to it, built or installed.
#pragma once

#include <string>

namespace shakedown {

// The table shakedown_NAME of libshakedown_NAME.so. `needs` names its library, for the error.
const void* load_module(const std::string& name, const std::string& needs);

}  // namespace shakedown
