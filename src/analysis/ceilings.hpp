#pragma once

#include "results/results.hpp"

namespace shakedown {

// Gives each case that states its operations and bytes their share of the ceilings, if another case
// of the file measured those on the same device, ranks, threads and SIMD target.
void add_shares_of_ceilings(Results& results);

}  // namespace shakedown
