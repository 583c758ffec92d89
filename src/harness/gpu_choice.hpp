// Which GPU each rank takes, decided by all ranks together.
#pragma once

#include <string>
#include <vector>

#include "kernels/device/gpu.hpp"
#include "mpi/communicator.hpp"

namespace shakedown {

struct GpuChoice {
  device::Gpu* gpu = nullptr;
  int sharers = 1;       // ranks on it, this one included
  bool is_first = true;  // of those
  std::string absence;   // why there is none; the same on all ranks
};

// Every rank gets a GPU or none does. Anything else is an error that names the hosts.
GpuChoice choose_gpu(Communicator& world, Communicator& node);

// For each rank of a node, an index into the UUIDs that it sees. Ranks take the least used in turn,
// which suits a launcher that shows each its own GPU as well as one that shows them all.
std::vector<std::size_t> assign_gpus(const std::vector<std::vector<std::string>>& visible);

}  // namespace shakedown
