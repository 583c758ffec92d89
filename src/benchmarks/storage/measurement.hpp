// One repeat of a case: a fixed number of accelerators, or the search for the most.
#pragma once

#include "harness/benchmark.hpp"

namespace shakedown::storage {

Outcome measure(Context& context);

}  // namespace shakedown::storage
