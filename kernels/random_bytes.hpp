#pragma once

#include <cstdint>
#include <span>

namespace shakedown {

// Incompressible, and the same for the same key.
void fill_random(std::uint64_t key, std::span<char> bytes);

}  // namespace shakedown
