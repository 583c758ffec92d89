// What carries a case's calls: MPI, the shared window or NCCL.
#pragma once

#include "benchmarks/collectives/operation.hpp"
#include "harness/benchmark.hpp"
#include "harness/passes.hpp"
#include "kernels/device/workspace.hpp"

namespace shakedown::collectives {

struct Buffers {
  char* in;
  char* out;
};

class Carrier {
 public:
  // Collective. It notes its name and its library in the outcome.
  Carrier(Context& context, device::Workspace& space, const Operation& operation, Outcome& outcome);

  [[nodiscard]] bool is_nccl() const { return via_ == "nccl"; }
  // Starts iterations on these buffers. On a GPU they may still be running when it returns.
  [[nodiscard]] Repeatable iterations(Buffers buffers);

 private:
  [[nodiscard]] Repeatable on_host(Buffers buffers) const;
  Repeatable through_host(Buffers buffers);

  Context& context_;
  device::Workspace& space_;
  const Operation& operation_;
  std::string via_;
  std::shared_ptr<void> staging_;
};

}  // namespace shakedown::collectives
