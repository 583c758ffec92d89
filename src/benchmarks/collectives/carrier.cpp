#include "benchmarks/collectives/carrier.hpp"

#include "mpi/gpu_exchange.hpp"
#include "mpi/job.hpp"
#include "mpi/mpi_collective.hpp"
#include "mpi/shared_all_reduce.hpp"
#include "results/flags.hpp"

namespace shakedown::collectives {
namespace {

template <class Run>
Repeatable looping(std::vector<Collective> calls, Run run) {
  return [calls = std::move(calls), run](std::int64_t times) {
    for (std::int64_t done = 0; done < times; ++done) {
      for (const Collective& call : calls) run(call);
    }
  };
}

}  // namespace

Carrier::Carrier(Context& context, device::Workspace& space, const Operation& operation,
                 Outcome& outcome)
    : context_(context), space_(space), operation_(operation), via_(context.settings.text("via")) {
  Communicator& ranks = context.ranks;
  if (context.gpu != nullptr && (via_ == "auto" || via_ == "nccl")) {
    const bool has_nccl = ranks.connect(*context.gpu).nccl() != nullptr;
    if (is_nccl() && !has_nccl) {
      throw AgreedError(input_error(
          "--via nccl: ranks share a GPU, which NCCL refuses; start one rank for each"));
    }
    if (has_nccl) via_ = "nccl";
  }
  if (via_ == "auto") via_ = "mpi";
  outcome.parameters["via"] = via_;
  if (is_nccl()) outcome.details["nccl_version"] = device::nccl_module().version();
  if (via_ == "mpi") outcome.details["mpi_thread_level"] = mpi_thread_level();
  if (via_ == "shared" && !ranks.shared_all_reduce().has_window())
    outcome.flags.emplace_back(flags::no_shared_memory.name);
  if (context.gpu == nullptr || is_nccl()) return;
  ranks.together([&] {
    staging_ =
        context.gpu->allocate(operation.in_bytes() + operation.out_bytes(), device::Memory::pinned);
  });
}

Repeatable Carrier::iterations(Buffers buffers) {
  if (context_.gpu == nullptr) return on_host(buffers);
  if (!is_nccl()) return through_host(buffers);
  return looping(operation_.calls(context_.ranks.rank(), buffers.in, buffers.out),
                 [group = context_.ranks.connect(*context_.gpu).nccl(), stream = space_.stream()](
                     const Collective& call) { group->queue(call, *stream); });
}

Repeatable Carrier::on_host(Buffers buffers) const {
  Communicator& ranks = context_.ranks;
  std::vector<Collective> calls = operation_.calls(ranks.rank(), buffers.in, buffers.out);
  if (via_ == "shared") {
    return looping(std::move(calls), [path = &ranks.shared_all_reduce()](const Collective& call) {
      path->run(call);
    });
  }
  const auto run = [handle = MPI_Comm(ranks.handle()), rank = ranks.rank()](
                       const Collective& call, std::int64_t times = 1) {
    run_with_mpi(call, handle, rank, times);
  };
  if (calls.size() == 1) return std::bind_front(run, calls[0]);
  return looping(std::move(calls), run);
}

// Each iteration copies its input from the GPU, and its result back.
Repeatable Carrier::through_host(Buffers buffers) {
  auto* start = static_cast<char*>(staging_.get());
  const Buffers pinned{start, start + operation_.in_bytes()};
  const bool has_result = !operation_.expected(context_.ranks.rank()).empty();
  return [=, this, exchange = on_host(pinned)](std::int64_t times) {
    for (std::int64_t done = 0; done < times; ++done) {
      space_.copy(pinned.in, buffers.in, operation_.in_bytes());
      exchange(1);
      if (has_result) space_.copy(buffers.out, pinned.out, operation_.out_bytes());
    }
  };
}

}  // namespace shakedown::collectives
