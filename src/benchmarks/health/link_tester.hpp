// Times links. Each of a node's first ranks sends to its counterpart on the other node, all at
// once, so that a node with several network cards uses them all.
#pragma once

#include "benchmarks/health/member.hpp"
#include "benchmarks/health/tournament.hpp"
#include "kernels/device/modules.hpp"
#include "kernels/device/workspace.hpp"

namespace shakedown::health {

// Every method is collective.
class LinkTester {
 public:
  // With a `gpu` that no ranks share, data goes between GPUs through NCCL; otherwise through MPI.
  LinkTester(Context& context, Nodes& nodes, device::Gpu* gpu);

  [[nodiscard]] std::string setup() const;

  // Chooses how many messages take --link-seconds on a usual link of this heat.
  void calibrate(const Heat& heat);
  // By heat and route, on rank 0.
  std::vector<Transfer> test(const std::vector<Heat>& heats);

 private:
  // What this rank learns in a heat: a rate if its node sends, and corruption if it receives.
  Transfer play(const Heat& heat);
  double send_to(int rank);
  bool receive_intact_from(int rank);
  void move_messages(std::int64_t count, int to, int from);
  std::int64_t signal(std::int64_t value, int to, int from);

  Context& context_;
  Nodes& nodes_;
  device::GpuGroup* nccl_;
  device::Workspace space_;
  int lanes_;  // ranks of a node that take part
  std::int64_t messages_ = 1;
  std::vector<char> pattern_;
  std::shared_ptr<void> sent_;
  std::shared_ptr<void> received_;
};

}  // namespace shakedown::health
