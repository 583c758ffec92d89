#include "results/merge.hpp"

#include <algorithm>

namespace shakedown {

Results merge_launches(const std::vector<Results>& launches) {
  Results merged;
  std::multimap<std::int64_t, const CaseResult*> by_index;
  for (const Results& launch : launches) {
    merged.run.insert(launch.run.begin(), launch.run.end());
    merged.environment.insert(launch.environment.begin(), launch.environment.end());
    if (launch.ranks.size() > merged.ranks.size()) merged.ranks = launch.ranks;
    for (const CaseResult& one : launch.cases) by_index.emplace(one.index, &one);
  }
  merged.run.erase("running_case");
  for (const auto& [index, one] : by_index) {
    merged.cases.push_back(*one);
    merged.cases.back().index = std::ssize(merged.cases) - 1;
  }
  return merged;
}

}  // namespace shakedown
