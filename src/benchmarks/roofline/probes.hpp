// Each probe runs on all ranks at once, checks its results, and adds its figures to the outcome.
#pragma once

#include "harness/benchmark.hpp"
#include "harness/passes.hpp"
#include "kernels/blas/cpu_multipliers.hpp"
#include "kernels/device/workspace.hpp"
#include "kernels/roofline/ops.hpp"

namespace shakedown::roofline {

void probe_memory(Context& context, std::size_t array_bytes, Outcome& outcome);
void probe_products(Context& context, std::size_t size, Outcome& outcome);
void probe_transfers(Context& context, std::size_t bytes, Outcome& outcome);

// For the device of the case. Neither communicates.
std::unique_ptr<Ops> make_ops(const Context& context, std::size_t array_bytes);
std::vector<MatrixLibrary> libraries_for(const Context& context, device::Workspace& space,
                                         Arithmetic arithmetic);

inline std::size_t transfer_bytes(std::size_t array_bytes) {
  return std::min<std::size_t>(array_bytes, 256 << 20);
}

// The seconds that stand for a probe: those of the slowest rank, and this rank's.
struct Pace {
  double slowest = INFINITY;
  double own = INFINITY;
};

// `figure` holds one rank's work, and becomes the rate of all together. Each rank's own is kept
// too.
inline void add_rate(Outcome& outcome, const Communicator& ranks, Figure figure, Pace pace) {
  outcome.of_rank.push_back({figure.name, figure.unit, {figure.value / pace.own}});
  figure.value *= ranks.size() / pace.slowest;
  outcome.figures.push_back(std::move(figure));
}

inline void fail_check(Outcome& outcome, std::string_view what) {
  if (!outcome.failed_check.empty()) return;
  outcome.failed_check = fmt::format("{} gave a wrong result on {}", what, Communicator::place());
}

}  // namespace shakedown::roofline
