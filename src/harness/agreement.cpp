#include "harness/agreement.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "base/text.hpp"
#include "kernels/simd.hpp"
#include "system/inventory.hpp"

namespace shakedown {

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

}  // namespace shakedown
