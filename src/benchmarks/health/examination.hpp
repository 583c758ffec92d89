// Tests every rank and link, and retests until no doubt is left or the retests are used up.
#pragma once

#include <functional>

#include "benchmarks/health/standings.hpp"
#include "benchmarks/health/tournament.hpp"
#include "mpi/communicator.hpp"

namespace shakedown::health {

// Both are collective, and return their readings on rank 0: by rank, or by heat and route.
using RankTest = std::function<std::vector<Reading>()>;
using LinkTest = std::function<std::vector<Transfer>(const std::vector<Heat>&)>;

// On all ranks. Only rank 0's fleet and rules are used.
void examine_ranks(Communicator& world, Fleet& fleet, const Rules& rules, std::int64_t retests,
                   const RankTest& test);
void examine_links(Communicator& world, Fleet& fleet, const Rules& rules, std::int64_t retests,
                   const std::vector<Heat>& heats, const LinkTest& test);

}  // namespace shakedown::health
