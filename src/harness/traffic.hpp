// What the nodes' network interfaces carry during a measurement.
#pragma once

#include "harness/benchmark.hpp"
#include "system/network.hpp"

namespace shakedown {

class Traffic {
 public:
  explicit Traffic(const Machine& machine);

  // Collective: what has been sent since construction. On one node it adds nothing.
  void add_to(Outcome& outcome, Communicator& world) const;

 private:
  bool has_network_;
  bool speaks_for_node_;
  SentBytes before_;
};

}  // namespace shakedown
