// Counter-based random numbers: a value depends on a key and an index, never on who asks or when.
#pragma once

#include "kernels/portable.hpp"

namespace shakedown {

// Element `index` of the SplitMix64 sequence (Steele, Lea and Flood) that starts at `key`.
SHAKEDOWN_PORTABLE std::uint64_t random_bits(std::uint64_t key, std::uint64_t index) {
  std::uint64_t bits = key + (index + 1) * 0x9E3779B97F4A7C15ULL;
  bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9ULL;
  bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EBULL;
  return bits ^ (bits >> 31);
}

// In [0, 1), from the top 24 bits.
SHAKEDOWN_PORTABLE float uniform(std::uint64_t bits) {
  return static_cast<float>(static_cast<std::int32_t>(bits >> 40)) * 0x1p-24F;
}

// Mean 0 and variance 1. A sum of twelve uniforms needs no libm, so all machines agree on it.
SHAKEDOWN_PORTABLE float normal(std::uint64_t key) {
  std::uint32_t sum = 6;  // half a step for each term centres the sum
  for (std::uint64_t word = 0; word < 3; ++word) {
    const std::uint64_t bits = random_bits(key, word);
    for (int shift = 0; shift < 64; shift += 16) sum += static_cast<std::uint16_t>(bits >> shift);
  }
  return static_cast<float>(sum) * 0x1p-16F - 6.0F;
}

// Folds one more word into a fingerprint.
SHAKEDOWN_PORTABLE std::uint64_t hash_combine(std::uint64_t hash, std::uint64_t word) {
  return random_bits(hash, word);
}

}  // namespace shakedown
