#pragma once

#include <cstddef>
#include <cstdint>

namespace shakedown {

namespace device {
class Stream;
}

// Integers in a back end's own memory that ranks combine in place before its next operation.
struct SharedValues {
  std::int64_t* values = nullptr;
  std::size_t count = 0;
  device::Stream* stream = nullptr;  // on which a GPU works on them; null if they are on the host
};

}  // namespace shakedown
