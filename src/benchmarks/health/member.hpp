// This rank's place in the fleet, and what it can learn of itself without working.
#pragma once

#include "benchmarks/health/fleet.hpp"
#include "benchmarks/roofline/roofline.hpp"

namespace shakedown::health {

using roofline::Sizes;

// Made by all ranks together.
struct Nodes {
  explicit Nodes(Communicator& world);

  std::vector<std::string> hosts;
  std::vector<std::vector<int>> ranks;  // of each node
  std::size_t own = 0;
  Communicator neighbours;  // this node's ranks
};

// Collective.
Member describe_member(Context& context, Nodes& nodes, Sizes sizes);

// How many times slower --inject makes a rank or a link.
constexpr int planted_slowdown = 20;

// The last rank has it.
bool has_planted(const Context& context, std::string_view fault);

}  // namespace shakedown::health
