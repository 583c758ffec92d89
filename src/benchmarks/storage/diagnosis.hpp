// Why a load missed its target.
#pragma once

#include "benchmarks/storage/trial.hpp"

namespace shakedown::storage {

struct Limit {
  std::string name;
  std::string evidence;    // on rank 0
  bool is_client = false;  // so the storage may be able to do more
};

// Collective. It runs up to two short trials of `load`: one with no I/O, and one with no pauses.
Limit diagnose(Context& context, const Load& load, const Trial& failed, double target);

}  // namespace shakedown::storage
