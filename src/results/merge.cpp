#include "results/merge.hpp"

#include <algorithm>
#include <set>

#include "base/text.hpp"

namespace shakedown {
namespace {

std::vector<std::string> hosts_of(const std::vector<Attributes>& ranks) {
  std::vector<std::string> hosts;
  std::set<std::string> seen;
  for (const Attributes& rank : ranks) {
    if (seen.insert(text_of(rank, "host")).second) hosts.push_back(text_of(rank, "host"));
  }
  return hosts;
}

}  // namespace

void note_other_hosts(CaseResult& result, const std::vector<Attributes>& own,
                      const std::vector<Attributes>& listed) {
  const std::vector<std::string> hosts = hosts_of(own);
  const std::vector<std::string> others = hosts_of(listed);
  if (std::ranges::mismatch(hosts, others).in1 != hosts.end())
    result.details.try_emplace("hosts", join(hosts, ","));
}

Results merge_launches(const std::vector<Results>& launches) {
  Results merged;
  std::multimap<std::int64_t, std::pair<const CaseResult*, const Results*>> by_index;
  for (const Results& launch : launches) {
    merged.run.insert(launch.run.begin(), launch.run.end());
    merged.environment.insert(launch.environment.begin(), launch.environment.end());
    if (launch.ranks.size() > merged.ranks.size()) merged.ranks = launch.ranks;
    for (const CaseResult& one : launch.cases)
      by_index.emplace(one.index, std::pair(&one, &launch));
  }
  merged.run.erase("running_case");
  for (const auto& [index, source] : by_index) {
    merged.cases.push_back(*source.first);
    note_other_hosts(merged.cases.back(), source.second->ranks, merged.ranks);
    merged.cases.back().index = std::ssize(merged.cases) - 1;
  }
  return merged;
}

}  // namespace shakedown
