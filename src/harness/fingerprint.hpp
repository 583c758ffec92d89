#pragma once

#include <string>
#include <vector>

#include "kernels/random.hpp"

namespace shakedown {

// Results files hold these, so it must not change with the compiler as std::hash may.
inline std::uint64_t fingerprint(const std::vector<std::string>& texts) {
  std::uint64_t hash = 0;
  for (const std::string& text : texts) {
    hash = hash_combine(hash, text.size());
    for (const char letter : text) hash = hash_combine(hash, static_cast<unsigned char>(letter));
  }
  return hash;
}

}  // namespace shakedown
