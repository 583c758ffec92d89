#pragma once

#include <cstddef>
#include <cstdint>

namespace shakedown {

// Integers in a back end's own memory that ranks combine in place before its next operation.
struct SharedValues {
  std::int64_t* values = nullptr;
  std::size_t count = 0;
};

}  // namespace shakedown
