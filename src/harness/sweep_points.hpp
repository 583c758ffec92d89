// The points of a sweep, and their launch on this machine.
#pragma once

#include <string>
#include <vector>

namespace shakedown {

struct SweepPoint {
  int nodes = 1;
  int ranks = 1;    // on each node
  int threads = 1;  // 0 leaves them to the launch
  std::string simd;
  bool has_gpus = false;  // one for each rank
};

struct SweepAxes {
  std::vector<int> nodes;
  std::vector<int> ranks;
  std::vector<int> threads;
  std::vector<std::string> simd;
  bool has_gpus = false;
};

// What the job may use here.
struct Processors {
  int cores;
  int hardware_threads;
  int usable;  // of the hardware threads, within a CPU quota
};
Processors processors_here();

// Every combination. With no threads, the ranks share out a node's `cpus`, which are 0 if unknown.
std::vector<SweepPoint> sweep_points(const SweepAxes& axes, int cpus);

// mpirun and its flags. Each thread gets a core of its own, or failing that a hardware thread.
std::vector<std::string> launcher_for(const SweepPoint& point, Processors processors);

}  // namespace shakedown
