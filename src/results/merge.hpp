#pragma once

#include "results/results.hpp"

namespace shakedown {

// Launches of the same cases as one run. A case's results from every launch come together, and the
// table of ranks is that of the widest. The run's other attributes are the first's that has any.
Results merge_launches(const std::vector<Results>& launches);

// For a case that ran on `own` ranks, in a file whose table is `listed`. Unless that table begins
// with the same hosts, the case gets the detail `hosts`, in the order of their first ranks.
void note_other_hosts(CaseResult& result, const std::vector<Attributes>& own,
                      const std::vector<Attributes>& listed);

}  // namespace shakedown
