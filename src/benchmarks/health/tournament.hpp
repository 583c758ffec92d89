// The order in which links are tested. No node is on two routes of one heat.
#pragma once

#include "benchmarks/health/fleet.hpp"

namespace shakedown::health {

using Heat = std::vector<Route>;

// A round robin, with a heat for each direction of a round. If a node has more than
// `most_partners` others, only that many rounds are played, evenly spaced.
std::vector<Heat> tournament(std::size_t nodes, std::size_t most_partners);

std::vector<Heat> heats_for(const std::vector<Route>& routes);

}  // namespace shakedown::health
