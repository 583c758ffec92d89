#include "harness/instances.hpp"

#include <future>

#include "base/stopwatch.hpp"
#include "base/text.hpp"

namespace shakedown {

InstanceShape shape_of_instances(std::int64_t instances, Team job) {
  if (job.ranks % instances == 0)
    return {{static_cast<int>(job.ranks / instances), job.threads}, 1};
  if (instances % job.ranks != 0) {
    throw input_error("--instances {} cannot share {} equally; use a divisor or a multiple of {}",
                      instances, counted(job.ranks, "rank"), job.ranks);
  }
  const auto per_rank = static_cast<int>(instances / job.ranks);
  return {{1, std::max(1, job.threads / per_rank)}, per_rank};
}

Instances::Instances(Communicator& world, std::int64_t instances, int threads) : world_(world) {
  const InstanceShape shape = shape_of_instances(instances, {world.size(), threads});
  threads_ = shape.team.threads;
  ranks_.resize(static_cast<std::size_t>(shape.per_rank));
  if (instances == 1) {
    ranks_[0] = world;
  } else if (shape.team.ranks > 1) {
    ranks_[0] = world.split(world.rank() / shape.team.ranks);
  }
}

void Instances::run_each(const std::function<void(std::size_t)>& work) {
  const Stopwatch clock;
  std::optional<Error> error;
  if (ranks_[0].size() > 1) {
    try {
      work(0);
    } catch (const AgreedError& agreed) {
      error = agreed;
    }
  } else {
    // An instance of one rank has nobody waiting for it, so it can report any error in order.
    error = world_.attempt([&] {
      std::vector<std::future<void>> others;
      for (std::size_t local = 1; local < ranks_.size(); ++local) {
        others.push_back(std::async(std::launch::async, work, local));
      }
      work(0);
      for (auto& other : others) other.get();
    });
  }
  world_.agree_patiently(error, clock.seconds());
}

}  // namespace shakedown
