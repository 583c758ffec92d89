// The search for the most accelerators that hold the target.
#pragma once

#include <cstdint>
#include <functional>

namespace shakedown::storage {

struct Attempt {
  bool holds;
  double fed;  // accelerators' worth of batches that it got: its count times its utilisation
};

struct Found {
  std::int64_t most = 0;     // 0 if not even one holds
  bool is_at_limit = false;  // `most` is the limit, and nothing failed
};

// `attempt` is a short trial. `confirm` is the whole run; the last that it was given is the answer,
// or 1 if the answer is 0.
Found search(std::int64_t limit, double target, const std::function<Attempt(std::int64_t)>& attempt,
             const std::function<Attempt(std::int64_t)>& confirm);

}  // namespace shakedown::storage
