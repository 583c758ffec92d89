#pragma once

#include "results/results.hpp"

namespace shakedown {

// Launches of the same cases as one run. A case's results from every launch come together, and the
// table of ranks is that of the widest. The run's other attributes are the first's that has any.
Results merge_launches(const std::vector<Results>& launches);

}  // namespace shakedown
