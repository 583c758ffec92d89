// A gradient sum and a Hessian sum in one 64-bit word, so that one addition updates both.
#pragma once

#include "kernels/gbdt/math.hpp"

namespace shakedown::gbdt::cpu {

// Each half has 32 bits, and a row adds at most 16.
constexpr std::size_t most_packed_rows = 65536;

SHAKEDOWN_PORTABLE std::int64_t packed_of(std::uint32_t word) {
  return (std::int64_t{quantised_g(word)} << 32) + quantised_h(word);
}
SHAKEDOWN_PORTABLE std::int64_t packed_g(std::int64_t packed) { return packed >> 32; }
SHAKEDOWN_PORTABLE std::int64_t packed_h(std::int64_t packed) { return packed & 0xFFFFFFFF; }

// A node's histogram as ranks exchange it. Entries are running sums within each feature: these add
// over ranks and subtract between nodes just as counts do, and are what the split search reads.
// A node with few rows on all ranks together stays packed, which halves its traffic.
struct BuiltHistogram {
  std::int64_t* g = nullptr;  // or both, packed
  std::int64_t* h = nullptr;  // null if packed
};

}  // namespace shakedown::gbdt::cpu
