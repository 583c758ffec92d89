// The roofline's probes, as work that a rank can keep up for as long as it is asked to.
#pragma once

#include <optional>

#include "benchmarks/health/member.hpp"

namespace shakedown::health {

struct Load {
  double work = 0;  // of one pass, in bytes or operations
  std::function<void()> pass;
  std::function<bool()> is_right;  // after a pass
  Communicator partners;           // that must make the same number of passes
};

struct Probe {
  Quantity rate;
  // Nothing where this rank's hardware lacks it.
  std::function<std::optional<Load>()> make;
};

// Collective. All ranks get the same list.
std::vector<Probe> probes_for(Context& context, Nodes& nodes, Sizes sizes);

}  // namespace shakedown::health
