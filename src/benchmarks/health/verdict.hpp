#pragma once

#include "benchmarks/health/standings.hpp"

namespace shakedown::health {

struct Verdict {
  std::string word;  // accept, uniform, reject, or too few nodes to tell
  std::vector<std::string> evidence;
  std::vector<std::string> exclude;  // hosts
  std::size_t suspect_links = 0;     // that no node is blamed for

  [[nodiscard]] bool is_rejection() const { return !exclude.empty() || suspect_links > 0; }
};

Verdict judge(const Fleet& fleet, const Rules& rules);

}  // namespace shakedown::health
