// Independent trainings side by side: each on its own ranks, or several on the threads of one.
#pragma once

#include <functional>
#include <vector>

#include "harness/benchmark.hpp"

namespace shakedown {

struct InstanceShape {
  Team team;         // of one instance
  int per_rank = 1;  // instances that a rank takes part in
};

// Throws unless the instances get equal shares, without which their times could not be compared.
InstanceShape shape_of_instances(std::int64_t instances, Team job);

class Instances {
 public:
  Instances(Communicator& world, std::int64_t instances, int threads);

  [[nodiscard]] std::size_t on_this_rank() const { return ranks_.size(); }
  [[nodiscard]] int threads() const { return threads_; }
  Communicator& ranks(std::size_t local) { return ranks_[local]; }

  // Runs work(local) for this rank's instances at once. All ranks then agree on any error.
  void run_each(const std::function<void(std::size_t)>& work);

 private:
  Communicator& world_;
  std::vector<Communicator> ranks_;
  int threads_ = 1;
};

}  // namespace shakedown
