// One line of a click log, in Criteo's layout.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <vector>

#include "mpi/communicator.hpp"

namespace shakedown::recsys {

constexpr std::size_t dense_count = 13;
constexpr std::size_t slot_count = 26;
constexpr std::uint32_t missing_key = 0x80000000;

struct Example {
  float label = 0;
  std::array<float, dense_count> counts{};  // 0 where missing
  std::array<std::uint32_t, slot_count> keys{};
  float true_logit = 0;  // only the generator knows it
};

// Some consecutive examples. A rank decodes only its own share of them.
struct Stretch {
  std::int64_t examples = 0;  // none at the end
  std::function<std::vector<Example>()> decode_own;
};

// Takes up to `most` more examples, and keeps what is needed for part `part` of `parts` of them.
using ExampleReader = std::function<Stretch(std::int64_t most, int part, int parts)>;

}  // namespace shakedown::recsys
