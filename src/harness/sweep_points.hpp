// The launches of a sweep on this machine.
#pragma once

#include <string>
#include <vector>

namespace shakedown {

struct SweepPoint {
  int ranks = 1;
  int threads = 1;
  std::string simd;
};

// What the job may use here.
struct Processors {
  int cores;
  int hardware_threads;
  int usable;  // of the hardware threads, within a CPU quota
};
Processors processors_here();

// Every combination. With no `threads`, the ranks share the machine out between them.
std::vector<SweepPoint> sweep_points(const std::vector<int>& ranks, const std::vector<int>& threads,
                                     const std::vector<std::string>& simd, Processors processors);

// mpirun and its flags. Each thread gets a core of its own, or failing that a hardware thread.
std::vector<std::string> launcher_for(const SweepPoint& point, Processors processors);

}  // namespace shakedown
