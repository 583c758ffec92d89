// From standings to faults, each laid on a node, a device or a link.
#pragma once

#include <optional>

#include "benchmarks/health/standings.hpp"

namespace shakedown::health {

struct Finding {
  // None for a lone link: either end, or a switch between them, may be at fault.
  std::optional<std::size_t> node;
  std::string text;
  std::size_t links = 0;  // that it is about, if it has no node
};

// Those of nodes first, in the nodes' order.
std::vector<Finding> find_faults(const Fleet& fleet, const Rules& rules);

}  // namespace shakedown::health
