#include "harness/plan.hpp"

#include "base/text.hpp"
#include "base/units.hpp"
#include "cli/prepare.hpp"
#include "kernels/portable.hpp"
#include "mpi/job.hpp"
#include "system/usage.hpp"

namespace shakedown {
namespace {

// What is not described is taken to be like this machine.
Capacity capacity_of(const TargetMachine& target, Capacity here) {
  if (target.gpu_memory_bytes) here.device_bytes = static_cast<double>(*target.gpu_memory_bytes);
  if (!target.nodes && !target.ranks && !target.node_memory_bytes) return here;
  const std::int64_t per_node_here = divide_up(here.ranks, here.nodes);
  const std::int64_t nodes = target.nodes.value_or(here.nodes);
  const std::int64_t ranks = target.ranks.value_or(nodes * per_node_here);
  if (ranks < nodes) {
    throw input_error(
        "--ranks counts the ranks of all nodes together, so it cannot be below --nodes");
  }
  const std::int64_t per_node = divide_up(ranks, nodes);
  const auto memory =
      static_cast<double>(target.node_memory_bytes.value_or(available_memory_bytes()));
  return {static_cast<int>(ranks),
          static_cast<int>(nodes),
          static_cast<int>(std::max<std::int64_t>(1, here.threads * per_node_here / per_node)),
          memory / static_cast<double>(per_node),
          here.device_bytes,
          here.idle_bytes,
          static_cast<double>(nodes * target.node_memory_bytes.value_or(total_memory_bytes()))};
}

std::string plan_text(const std::vector<Case>& cases, const Plan& plan, const Capacity& capacity) {
  std::vector<std::vector<std::string>> table{
      {"case", "", "work", "memory per rank", "on its GPU", "disk", "fits"}};
  for (std::size_t i = 0; i < cases.size(); ++i) {
    const Footprint& footprint = plan.cases[i].footprint;
    table.push_back({std::to_string(i), cases[i].title(), footprint.work,
                     format_bytes(footprint.memory_bytes),
                     cases[i].settings.on_gpu() ? format_bytes(footprint.device_bytes) : "-",
                     format_bytes(footprint.disk_bytes + footprint.data.bytes),
                     plan.cases[i].refusal.empty() ? "yes" : "no"});
  }
  return fmt::format(
      "{} on {}, each rank with {} and {} of memory\n\n{}\nThe results file takes about {}.\n",
      counted(capacity.ranks, "rank"), counted(capacity.nodes, "node"),
      counted(capacity.threads, "thread"), format_bytes(capacity.memory_bytes),
      format_table(table, 3), format_bytes(plan.results_bytes));
}

}  // namespace

ExitStatus plan_command(const CaseRequest& request, const TargetMachine& target) {
  return run_as_job([&](Communicator& world) {
    PreparedCases prepared = prepare_cases(world, request);
    const Machine machine(world, may_use_gpu(prepared.cases) && !target.gpu_memory_bytes);
    world.on_root([&] {
      const Capacity capacity = capacity_of(target, machine.capacity());
      const std::string choice =
          resolve_devices(prepared.cases, capacity.device_bytes > 0,
                          machine.gpu().absence + "; describe another machine's with --gpu-memory");
      const Plan plan =
          make_plan(prepared.cases, capacity, results_path(request, prepared.suite_name));
      print_output(choice + plan_text(prepared.cases, plan, capacity));
      plan.require_fit();
    });
    return ExitStatus::passed;
  });
}

}  // namespace shakedown
