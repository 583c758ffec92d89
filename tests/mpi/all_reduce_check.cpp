// Checks the trainers' all-reduce on whatever ranks and nodes it is launched on.
#include <cmath>
#include <cstring>
#include <ctime>
#include <thread>

#include "kernels/random.hpp"
#include "mpi/background.hpp"
#include "mpi/job.hpp"
#include "mpi/shared_all_reduce.hpp"

namespace shakedown {
namespace {

void require(bool holds, const std::string& what) {
  if (!holds) throw run_error("not so: {}", what);
}

// Their sum depends on the order in which they are added.
float term(int rank, std::size_t index) {
  const std::uint64_t bits = random_bits(static_cast<std::uint64_t>(rank), index);
  return std::ldexp(uniform(bits) - 0.5F, -static_cast<int>(bits % 12));
}

std::vector<float> terms(int rank, std::size_t count) {
  std::vector<float> values(count);
  for (std::size_t i = 0; i < count; ++i) values[i] = term(rank, i);
  return values;
}

Collective sum_of(const std::vector<float>& in, std::vector<float>& out) {
  return {Collective::Kind::all_reduce, in.data(), out.data(), in.size(), DataType::float32};
}

void require_sums(const std::vector<float>& sums, std::size_t count, int ranks) {
  for (std::size_t i = 0; i < count; ++i) {
    double exact = 0;
    for (int rank = 0; rank < ranks; ++rank) exact += term(rank, i);
    if (!(std::abs(sums[i] - exact) < 1e-5))
      require(false, fmt::format("sum {} of {} is right", i, count));
  }
}

void check_sums_and_bits(Communicator& world) {
  for (const std::size_t count :
       {0UL, 1UL, 12UL, 13UL, 1000UL, 4097UL, 16'384UL, 100'003UL, 4'300'001UL}) {
    const std::vector<float> in = terms(world.rank(), count);
    std::vector<float> out(count + 1, 7);
    world.shared_all_reduce().run(sum_of(in, out));
    require(out.back() == 7, "nothing is written past the end");
    out.pop_back();
    require_sums(out, count, world.size());
    std::vector<float> in_place = in;
    world.shared_all_reduce().run(sum_of(in_place, in_place));
    require(in_place == out, "it gives the same in place");
    std::uint64_t hash = 0;
    for (const float sum : out) hash = hash_combine(hash, reinterpret_bits<std::uint32_t>(sum));
    require(world.first_text(std::to_string(hash)) == std::to_string(hash),
            "all ranks have the same bits");
  }
}

// Sizes that take different paths follow one another with no other call between them.
void check_maxima_back_to_back(Communicator& world) {
  for (std::uint64_t turn = 0; turn < 300; ++turn) {
    std::vector<std::int64_t> values(std::size_t{1} << random_bits(1, turn) % 16);
    const auto value = [&](std::size_t i, int ahead) {
      return static_cast<std::int64_t>(turn + i) - ahead;
    };
    for (std::size_t i = 0; i < values.size(); ++i)
      values[i] = value(i, (world.rank() + static_cast<int>(i)) % world.size());
    world.all_reduce(SharedValues{values.data(), values.size()}, Combine::max);
    bool is_right = true;
    for (std::size_t i = 0; i < values.size(); ++i) is_right &= values[i] == value(i, 0);
    require(is_right, "maxima are right");
  }
}

// If this ends, the sums were made with no help from the main thread.
void check_progress_in_the_background(Communicator& world) {
  std::vector<std::vector<float>> buckets{terms(world.rank(), 500'000), terms(world.rank(), 10)};
  for (std::vector<float>& bucket : buckets) world.start(sum_of(bucket, bucket));
  while (!background().is_idle()) std::this_thread::sleep_for(std::chrono::milliseconds(1));
  for (const std::vector<float>& bucket : buckets)
    require_sums(bucket, bucket.size(), world.size());
  world.finish_started();

  std::vector<float> last = terms(world.rank(), 500'000);
  world.start(sum_of(last, last));
  world.barrier();
  require_sums(last, last.size(), world.size());
}

void print_cpu_share_while_waiting(Communicator& world) {
  std::int64_t value = 1;
  const std::clock_t before = std::clock();
  constexpr double delay = 0.5;
  if (world.rank() + 1 == world.size())
    std::this_thread::sleep_for(std::chrono::duration<double>(delay));
  world.all_reduce(SharedValues{&value, 1}, Combine::sum);
  const double seconds = static_cast<double>(std::clock() - before) / CLOCKS_PER_SEC;
  if (world.is_root()) fmt::print("cpu_share_while_waiting={}\n", seconds / delay);
}

}  // namespace
}  // namespace shakedown

int main() {
  using namespace shakedown;
  return static_cast<int>(run_as_job([](Communicator& world) {
    check_sums_and_bits(world);
    check_maxima_back_to_back(world);
    check_progress_in_the_background(world);
    print_cpu_share_while_waiting(world);
    if (world.is_root()) fmt::print("has_window={}\n", world.shared_all_reduce().has_window());
    return ExitStatus::passed;
  }));
}
