// Times short work that can be repeated at will, on all ranks at once.
#pragma once

#include <functional>
#include <vector>

#include "mpi/communicator.hpp"

namespace shakedown {

// Does the work `times` times, and returns when that is done.
using Repeatable = std::function<void(std::int64_t times)>;

// A barrier. A signal ends the case here.
void start_together(Communicator& ranks);

// This rank's seconds for the work, from such a start.
double time_together(Communicator& ranks, const Repeatable& work, std::int64_t times);

// How many times take the slowest rank about `seconds`; at least 1. Finding out warms the work up.
std::int64_t times_within(Communicator& ranks, const Repeatable& work, double seconds);

// Seconds for doing the work once, in each of several passes.
struct Passes {
  std::vector<double> own;
  std::vector<double> slowest;
  double timed_seconds = 0;
};

// For about `seconds`, and three passes at least.
Passes time_passes(Communicator& ranks, const Repeatable& work, double seconds);

}  // namespace shakedown
