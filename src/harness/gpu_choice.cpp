#include "harness/gpu_choice.hpp"

#include <algorithm>
#include <map>

#include "base/text.hpp"
#include "harness/agreement.hpp"
#include "kernels/device/modules.hpp"

namespace shakedown {
namespace {

// Returns why `work` found no GPU, if no rank did.
std::string agree_on_absence(Communicator& world, const std::function<void()>& work) {
  std::string cause;
  try {
    work();
  } catch (const std::exception& exception) {
    cause = exception.what();
  }
  if (world.any(cause.empty()) && world.any(!cause.empty())) {
    const std::string hosts =
        hosts_by_answer(world, cause.empty() ? "a GPU" : "none (" + cause + ")");
    world.on_root([&] {
      throw input_error(
          "only some ranks have a usable GPU: {}. Leave those hosts out, or use --device cpu",
          hosts);
    });
  }
  return world.first_text(cause);
}

}  // namespace

std::vector<std::size_t> assign_gpus(const std::vector<std::vector<std::string>>& visible) {
  std::map<std::string, int> users;
  std::vector<std::size_t> chosen;
  for (const std::vector<std::string>& uuids : visible) {
    const auto least =
        std::ranges::min_element(uuids, {}, [&](const std::string& uuid) { return users[uuid]; });
    ++users[*least];
    chosen.push_back(static_cast<std::size_t>(least - uuids.begin()));
  }
  return chosen;
}

GpuChoice choose_gpu(Communicator& world, Communicator& node) {
  GpuChoice choice;
  std::vector<std::string> own;
  choice.absence = agree_on_absence(world, [&] {
    for (const device::GpuFacts& facts : device::cuda_module().list_gpus())
      own.push_back(facts.uuid);
  });
  if (!choice.absence.empty()) return choice;

  std::vector<std::vector<std::string>> visible;
  for (const std::string& uuids : node.all_gather(join(own, ",")))
    visible.push_back(split(uuids, ','));
  const std::vector<std::size_t> chosen = assign_gpus(visible);
  const auto local_rank = static_cast<std::size_t>(node.rank());
  for (std::size_t other = 0; other < chosen.size(); ++other) {
    if (other == local_rank || visible[other][chosen[other]] != own[chosen[local_rank]]) continue;
    ++choice.sharers;
    choice.is_first &= other > local_rank;
  }
  choice.absence = agree_on_absence(world, [&] {
    choice.gpu = &device::cuda_module().open_gpu(static_cast<int>(chosen[local_rank]));
  });
  return choice;
}

}  // namespace shakedown
