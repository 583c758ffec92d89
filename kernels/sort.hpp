#pragma once

#include <cstdint>
#include <span>

namespace shakedown {

// Vectorised ascending sorts. Floats must not be NaN.
void sort_ascending(std::span<float> values);
void sort_ascending(std::span<std::int64_t> values);

}  // namespace shakedown
