// A random order of any number of things, computed one place at a time.
#pragma once

#include <bit>
#include <cstdint>
#include <utility>

#include "kernels/random.hpp"

namespace shakedown {

class Shuffle {
 public:
  Shuffle(std::int64_t count, std::uint64_t key)
      : count_(static_cast<std::uint64_t>(count)),
        key_(key),
        half_bits_(static_cast<int>(std::bit_width(count_) + 1) / 2) {}

  // A Feistel network permutes the next power of four. Applied again until the result is in range,
  // it permutes the range.
  std::int64_t operator[](std::int64_t place) const {
    const std::uint64_t mask = (std::uint64_t{1} << half_bits_) - 1;
    auto value = static_cast<std::uint64_t>(place);
    do {
      std::uint64_t high = value >> half_bits_;
      std::uint64_t low = value & mask;
      for (std::uint64_t round = 0; round < 6; ++round)
        high = std::exchange(low, high ^ (random_bits(key_ + round, low) & mask));
      value = high << half_bits_ | low;
    } while (value >= count_);
    return static_cast<std::int64_t>(value);
  }

 private:
  std::uint64_t count_;
  std::uint64_t key_;
  int half_bits_;
};

}  // namespace shakedown
