#include "harness/machine.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "kernels/simd.hpp"
#include "mpi/archives.hpp"
#include "system/inventory.hpp"
#include "system/network.hpp"
#include "system/usage.hpp"

namespace shakedown {
namespace {

std::string advice_on_idle_cores(const std::vector<RankPlacement>& node) {
  const auto cores = allowed_cores();
  const int idle = idle_cores(node, cores);
  if (idle == 0) return {};
  const std::size_t each = std::max<std::size_t>(1, cores.size() / node.size());
  std::string remedy = "Start it with a wider CPU mask";
  if (environment_variable("OMPI_COMM_WORLD_SIZE")) {
    remedy = fmt::format("Give mpirun --bind-to none, or --map-by slot:PE={}", each);
  } else if (environment_variable("SLURM_STEP_ID")) {
    remedy = fmt::format("Give srun --cpus-per-task={}", each * cores[0].size());
  }
  return fmt::format("the ranks on {} are bound so that {} of its {} cores {} idle. {}",
                     host_name(), idle, cores.size(), idle == 1 ? "stays" : "stay", remedy);
}

}  // namespace

Machine::Machine(Communicator& world, bool wants_gpu) : node_ranks_(world.split_by_node()) {
  RankPlacement own;
  world.together([&] { own = placement_of_this_process(); });
  Communicator& node = node_ranks_;
  node_ = unpack_each<RankPlacement>(node.all_gather(pack(own)));
  node_rank_ = static_cast<std::size_t>(node.rank());
  own_threads_ = default_threads(node_, node_rank_);

  if (wants_gpu) gpu_ = choose_gpu(world, node);
  if (gpu_.gpu != nullptr) {
    world.barrier();  // until every sharer's context has taken its memory
    const double free = static_cast<double>(gpu_.gpu->free_bytes()) / gpu_.sharers;
    capacity_.device_bytes = -world.all_reduce(-free, Combine::max);
  }

  const double memory =
      std::min(static_cast<double>(available_memory_bytes()) / node.size(), addressable_bytes());
  capacity_.ranks = world.size();
  capacity_.nodes = static_cast<int>(world.all_reduce(std::int64_t{node.is_root()}, Combine::sum));
  capacity_.threads = static_cast<int>(world.all_reduce(std::int64_t{own_threads_}, Combine::max));
  capacity_.memory_bytes = -world.all_reduce(-memory, Combine::max);
  capacity_.idle_bytes = world.all_reduce(static_cast<double>(resident_bytes()), Combine::max);
  capacity_.all_memory_bytes = static_cast<double>(
      world.all_reduce(node.is_root() ? total_memory_bytes() : 0, Combine::sum));
  idle_core_advice_ = world.first_text(node.is_root() ? advice_on_idle_cores(node_) : "");
}

int Machine::threads_for(const Settings& settings) const {
  return settings.has("threads") ? static_cast<int>(settings.count("threads")) : own_threads_;
}

bool Machine::is_oversubscribed(Communicator& world, int threads) const {
  const std::vector<int> all = node_ranks_.concatenate_on_root(std::vector{threads});
  return world.any(node_ranks_.is_root() && shakedown::is_oversubscribed(node_, all));
}

std::vector<Attributes> Machine::describe_ranks(Communicator& world,
                                                const std::string& simd) const {
  const device::GpuFacts gpu = gpu_.gpu == nullptr ? device::GpuFacts{} : gpu_.gpu->facts();
  const Attributes own{{"host", host_name()},
                       {"kernel", kernel_release()},
                       {"cpu_model", cpu_model()},
                       {"cpu_mask", format_cpu_list(cpus())},
                       {"default_threads", std::int64_t{own_threads_}},
                       {"simd", simd},
                       {"highway_target", dispatched_simd_target()},
                       {"memory_bytes", total_memory_bytes()},
                       {"device_name", gpu.name},
                       {"device_uuid", gpu.uuid},
                       {"device_pci_address", gpu.pci_address},
                       {"device_memory_bytes", static_cast<std::int64_t>(gpu.memory_bytes)},
                       {"network", network_cards()},
                       {"file_system", mount_of(".").type}};
  std::vector<Attributes> table(world.is_root() ? static_cast<std::size_t>(world.size()) : 0);
  for (const auto& [name, value] : own) {
    const auto texts = world.gather(to_text(value));
    const bool is_text = std::holds_alternative<std::string>(value);
    for (std::size_t rank = 0; rank < table.size(); ++rank) {
      table[rank][name] =
          is_text ? Value(texts[rank]) : Value(std::int64_t{std::stoll(texts[rank])});
    }
  }
  return table;
}

}  // namespace shakedown
