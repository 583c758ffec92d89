// Which case of one run stands for which of another, and how the two runs' machines differ.
#pragma once

#include "analysis/document.hpp"
#include "analysis/runs.hpp"

namespace shakedown {

// One side is null if the other has no counterpart.
struct Match {
  const Entry* base;
  const Entry* changed;
};

// In the order of `base`, and then what only `changed` has.
std::vector<Match> match_cases(const Entries& base, const Entries& changed);

// Hardware, software, environment and the matched cases' settings: what, before, after.
Table differences(const Results& base, const Results& changed, const std::vector<Match>& matches);

}  // namespace shakedown
