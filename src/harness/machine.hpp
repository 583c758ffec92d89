// The ranks of this job and what they run on, as all ranks have agreed it.
#pragma once

#include <string>
#include <vector>

#include "harness/benchmark.hpp"
#include "harness/gpu_choice.hpp"
#include "mpi/communicator.hpp"
#include "system/placement.hpp"

namespace shakedown {

// What a plan needs to know. `plan` can describe another machine in these terms.
struct Capacity {
  int ranks = 1;
  int nodes = 1;
  int threads = 1;              // the most that any rank runs by default
  double memory_bytes = 0;      // for each rank of the tightest node
  double device_bytes = 0;      // for each rank of the tightest GPU; 0 if there is none
  double idle_bytes = 0;        // that the program takes before any case
  double all_memory_bytes = 0;  // of all nodes together, in use or not

  [[nodiscard]] Team team(int threads_each) const {
    return {ranks, threads_each, nodes, all_memory_bytes};
  }
};

// Constructed by all ranks together. Methods that take a communicator are collective too.
class Machine {
 public:
  Machine(Communicator& world, bool wants_gpu);

  [[nodiscard]] const Capacity& capacity() const { return capacity_; }
  [[nodiscard]] const std::vector<int>& cpus() const { return node_[node_rank_].cpus; }
  [[nodiscard]] const GpuChoice& gpu() const { return gpu_; }
  [[nodiscard]] int ranks_on_node() const { return node_ranks_.size(); }
  [[nodiscard]] bool is_first_on_node() const { return node_ranks_.is_root(); }
  [[nodiscard]] int threads_for(const Settings& settings) const;

  // On any node, with this rank running `threads`.
  bool is_oversubscribed(Communicator& world, int threads) const;
  // Says which cores the launcher's binding leaves idle and how to mend it; empty if none.
  [[nodiscard]] const std::string& idle_core_advice() const { return idle_core_advice_; }

  // The table of ranks, on rank 0.
  std::vector<Attributes> describe_ranks(Communicator& world, const std::string& simd) const;

 private:
  mutable Communicator node_ranks_;
  std::vector<RankPlacement> node_;
  std::size_t node_rank_ = 0;
  int own_threads_ = 1;
  GpuChoice gpu_;
  Capacity capacity_;
  std::string idle_core_advice_;
};

}  // namespace shakedown
