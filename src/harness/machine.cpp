#include "harness/machine.hpp"

#include <algorithm>
#include <boost/archive/binary_iarchive.hpp>
#include <boost/archive/binary_oarchive.hpp>
#include <boost/serialization/string.hpp>
#include <boost/serialization/vector.hpp>
#include <map>
#include <sstream>

#include "base/text.hpp"
#include "kernels/simd.hpp"
#include "system/inventory.hpp"
#include "system/usage.hpp"

namespace shakedown {
namespace {

std::vector<RankPlacement> gather_placements(Communicator& node, const RankPlacement& own) {
  std::ostringstream sent;
  boost::archive::binary_oarchive(sent) << own;
  std::vector<RankPlacement> placements;
  for (const std::string& bytes : node.all_gather(sent.str())) {
    std::istringstream received(bytes);
    boost::archive::binary_iarchive(received) >> placements.emplace_back();
  }
  return placements;
}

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

// "avx2 on n3, n7; avx512 on n1, n2, ...", on rank 0.
std::string hosts_by_answer(Communicator& world, const std::string& answer) {
  const auto answers = world.gather(answer);
  const auto hosts = world.gather(host_name());
  std::map<std::string, std::set<std::string>> grouped;
  for (std::size_t rank = 0; rank < answers.size(); ++rank)
    grouped[answers[rank]].insert(hosts[rank]);
  std::vector<std::string> parts;
  for (const auto& [given, names] : grouped) {
    constexpr std::size_t most_listed = 16;
    std::vector<std::string> listed(names.begin(), names.end());
    if (listed.size() > most_listed) {
      listed.resize(most_listed);
      listed.push_back(fmt::format("and {} more", names.size() - most_listed));
    }
    parts.push_back(given + " on " + join(listed, ", "));
  }
  return join(parts, "; ");
}

}  // namespace

Machine::Machine(Communicator& world) : node_ranks_(world.split_by_node()) {
  RankPlacement own;
  world.together([&] { own = placement_of_this_process(); });
  Communicator& node = node_ranks_;
  node_ = gather_placements(node, own);
  node_rank_ = static_cast<std::size_t>(node.rank());
  own_threads_ = default_threads(node_, node_rank_);

  const double memory = static_cast<double>(available_memory_bytes()) / node.size();
  capacity_.ranks = world.size();
  capacity_.nodes = static_cast<int>(world.all_reduce(std::int64_t{node.is_root()}, Combine::sum));
  capacity_.threads = static_cast<int>(world.all_reduce(std::int64_t{own_threads_}, Combine::max));
  capacity_.memory_bytes = -world.all_reduce(-memory, Combine::max);
  capacity_.idle_bytes = world.all_reduce(static_cast<double>(resident_bytes()), Combine::max);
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
  const Attributes own{{"host", host_name()},
                       {"kernel", kernel_release()},
                       {"cpu_model", cpu_model()},
                       {"cpu_mask", format_cpu_list(cpus())},
                       {"default_threads", std::int64_t{own_threads_}},
                       {"simd", simd},
                       {"highway_target", dispatched_simd_target()},
                       {"memory_bytes", total_memory_bytes()},
                       {"device_name", ""},
                       {"device_uuid", ""},
                       {"file_system", file_system_of(".")}};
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

std::string agree_on_simd(Communicator& world, const std::string& wanted) {
  const std::vector<std::string> available = available_simd_targets();
  std::string chosen = wanted == "auto" ? available.at(0) : wanted;
  std::string first = chosen;
  world.broadcast(first);
  if (world.any(chosen != first)) {
    const std::string hosts = hosts_by_answer(world, chosen);
    world.on_root([&] {
      throw input_error("the CPUs differ: {}. Choose a target that all have with --simd", hosts);
    });
  }
  world.together([&] {
    if (std::ranges::count(available, chosen) == 0) {
      throw input_error("--simd {}: {} has only {}", chosen, host_name(), join(available, ", "));
    }
    select_simd_target(chosen);
  });
  return chosen;
}

void resolve_device(Settings& settings) {
  if (settings.text("device") == "cuda") {
    throw input_error("--device cuda: this program has no CUDA back end; use --device cpu");
  }
  settings.values["device"] = "cpu";
}

}  // namespace shakedown
