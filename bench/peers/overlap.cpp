// How much of an all-reduce of 16 MiB is hidden behind other work, started by MPI_Iallreduce and by
// ours. The other work is a sleep twice as long as the exchange: the exchange has a core to itself.
#include <boost/mpi/communicator.hpp>
#include <thread>

#include "base/statistics.hpp"
#include "base/stopwatch.hpp"
#include "mpi/job.hpp"

namespace shakedown {
namespace {

void compare(Communicator& world, const char* name, const std::function<void()>& start,
             const std::function<void()>& finish) {
  const auto exposed_seconds = [&](double other_work) {
    std::vector<double> samples;
    for (int pass = 0; pass < 9; ++pass) {
      world.barrier();
      const Stopwatch clock;
      start();
      const Stopwatch working;
      std::this_thread::sleep_for(std::chrono::duration<double>(other_work));
      const double worked = working.seconds();
      finish();
      samples.push_back(world.all_reduce(clock.seconds() - worked, Combine::max));
    }
    return median(samples);
  };
  const double alone = exposed_seconds(0);
  const double exposed = exposed_seconds(2 * alone);
  if (world.is_root()) fmt::print("{0}_alone={1}\n{0}_exposed={2}\n", name, alone, exposed);
}

}  // namespace
}  // namespace shakedown

int main() {
  using namespace shakedown;
  return static_cast<int>(run_as_job([](Communicator& world) {
    std::vector<float> values(4 << 20);
    MPI_Request request = MPI_REQUEST_NULL;
    compare(
        world, "mpi",
        [&] {
          MPI_Iallreduce(MPI_IN_PLACE, values.data(), 4 << 20, MPI_FLOAT, MPI_SUM, world.handle(),
                         &request);
        },
        [&] { MPI_Wait(&request, MPI_STATUS_IGNORE); });
    compare(
        world, "shared",
        [&] {
          world.start({Collective::Kind::all_reduce, values.data(), values.data(), values.size(),
                       DataType::float32});
        },
        [&] { world.finish_started(); });
    return ExitStatus::passed;
  }));
}
