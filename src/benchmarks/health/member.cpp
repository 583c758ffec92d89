#include "benchmarks/health/member.hpp"

#include <set>

#include "base/text.hpp"
#include "base/units.hpp"
#include "harness/machine.hpp"
#include "kernels/device/modules.hpp"
#include "kernels/simd.hpp"
#include "system/inventory.hpp"
#include "system/kernel_files.hpp"
#include "system/network.hpp"
#include "system/usage.hpp"

namespace shakedown::health {
namespace {

// --exclude takes Slurm's name for a node, which need not be its host name. The variable is this
// process's own only if srun started it.
std::string node_name(int rank) {
  const bool is_from_srun = environment_variable("SLURM_PROCID") == std::to_string(rank);
  return (is_from_srun ? environment_variable("SLURMD_NODENAME") : std::nullopt)
      .value_or(host_name());
}

// A launcher may show each rank only its own.
std::size_t gpus_of_node(const Context& context, Communicator& neighbours) {
  if (context.gpu == nullptr) return 0;
  std::vector<std::string> own;
  for (const device::GpuFacts& facts : device::cuda_module().list_gpus()) own.push_back(facts.uuid);
  const std::vector<std::string> all = split(join(neighbours.all_gather(join(own, ",")), ","), ',');
  return std::set(all.begin(), all.end()).size();
}

std::map<std::string, std::string> traits_of(const Context& context) {
  std::map<std::string, std::string> traits{
      {"kernel", kernel_release()},
      {"BIOS", read_kernel_file("/sys/class/dmi/id/bios_version")},
      {"CPU governor", read_kernel_file("/sys/devices/system/cpu/cpu0/cpufreq/scaling_governor")},
      {"network", shakedown::network_cards()}};
  if (context.gpu != nullptr) traits["GPU driver"] = read_kernel_file("/sys/module/nvidia/version");
  for (auto& [name, value] : traits) {
    if (value.empty()) value = "unknown";
  }
  return traits;
}

}  // namespace

Nodes::Nodes(Communicator& world) {
  std::map<std::string, std::size_t> indices;
  int rank = 0;
  for (const std::string& host : world.all_gather(host_name())) {
    const std::size_t node = indices.try_emplace(host, hosts.size()).first->second;
    if (node == hosts.size()) {
      hosts.push_back(host);
      ranks.emplace_back();
    }
    ranks[node].push_back(rank++);
  }
  own = indices.at(host_name());
  neighbours = world.split(static_cast<int>(own));
}

Member describe_member(Context& context, Nodes& nodes, Sizes sizes) {
  Member member;
  member.host = node_name(context.ranks.rank());
  member.node = nodes.own;
  member.hardware = cpu_model();
  member.setup = fmt::format(
      "{} on a node, arrays of {}, matrices of {}", counted(nodes.neighbours.size(), "rank"),
      format_exact_bytes(static_cast<std::int64_t>(sizes.array_bytes)), sizes.matrix);
  if (context.gpu != nullptr) {
    const device::GpuFacts& gpu = context.gpu->facts();
    member.device = gpu.pci_address.empty() ? gpu.uuid : gpu.uuid + " at " + gpu.pci_address;
    member.hardware += " with " + gpu.name;
  } else {
    member.device = "CPUs " + format_cpu_list(context.machine.cpus());
    member.setup +=
        fmt::format(", {}, {}", counted(context.threads, "thread"), selected_simd_target());
  }
  member.parts = {{gpus.name, gpus_of_node(context, nodes.neighbours)},
                  {network_cards.name, split(shakedown::network_cards(), ',').size()},
                  {cores.name, allowed_cores().size()},
                  {memory.name, total_memory_bytes()}};
  member.traits = traits_of(context);
  return member;
}

bool has_planted(const Context& context, std::string_view fault) {
  return context.settings.text("inject") == fault &&
         context.ranks.rank() + 1 == context.ranks.size();
}

}  // namespace shakedown::health
