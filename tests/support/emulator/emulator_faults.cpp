// Planted faults, to show that the emulator catches each kind. Every kernel has its sound form too.
#include "tests/support/emulator/simt.hpp"
// The kernels need that first.
#include <gmock/gmock.h>

#include "kernels/device/buffer.hpp"
#include "kernels/device/kernel.cuh"
#include "kernels/device/runtime.hpp"

namespace shakedown::device {
namespace {

using testing::Each;
using testing::Not;

enum class Fault : std::uint8_t {
  none,
  global_overrun,
  shared_overrun,
  missing_barrier,
  divergent_barrier,
  divergent_shuffle,
  stale_shared,
  misaligned
};

// Every value becomes 64: each thread adds what the thread opposite stored.
struct Mirror {
  static constexpr unsigned threads = 64;
  struct Shared {
    int values[threads];
  };
  int* out;
  Fault fault;

  SHAKEDOWN_DEVICE void operator()() const {
    int* values = shared_memory<int>();
    if (fault != Fault::stale_shared) values[threadIdx.x] = 0;
    values[threadIdx.x + (fault == Fault::shared_overrun ? 1 : 0)] += 1;
    if (fault == Fault::divergent_barrier && warp_index() == 1) return;
    if (fault != Fault::missing_barrier) __syncthreads();
    if (fault == Fault::divergent_shuffle && lane_index() == 3) return;
    if (fault == Fault::misaligned) *reinterpret_cast<std::int64_t*>(out + 1) = 0;
    out[threadIdx.x + (fault == Fault::global_overrun ? 1 : 0)] =
        2 * warp_sum(values[threads - 1 - threadIdx.x]);
  }
};

class Emulator : public testing::Test {
 public:
  std::vector<int> result_with(Fault fault) {
    launch(*stream, 1, Mirror{values.data(), fault});
    return values.download(*stream);
  }

  Gpu& gpu = open_gpu(0);
  std::unique_ptr<Stream> stream = gpu.make_stream();
  Buffer<int> values{gpu, Mirror::threads};
};

TEST_F(Emulator, RunsASoundKernel) { EXPECT_THAT(result_with(Fault::none), Each(64)); }

TEST_F(Emulator, StopsAtABadAccessOrADivergence) {
  EXPECT_DEATH(result_with(Fault::global_overrun), "heap-buffer-overflow");
  EXPECT_DEATH(result_with(Fault::shared_overrun), "heap-buffer-overflow");
  EXPECT_DEATH(result_with(Fault::misaligned), "misaligned");
  EXPECT_DEATH(result_with(Fault::divergent_barrier), "wait at a barrier");
  EXPECT_DEATH(result_with(Fault::divergent_shuffle), "only some lanes");
}

TEST_F(Emulator, GivesARaceOrStaleSharedMemoryAWrongResult) {
  EXPECT_THAT(result_with(Fault::missing_barrier), Not(Each(64)));
  EXPECT_THAT(result_with(Fault::stale_shared), Not(Each(64)));
}

TEST_F(Emulator, KeepsTheHostOutOfDeviceMemory) {
  EXPECT_DEATH(*static_cast<volatile int*>(values.data()) = 1, "use-after-poison");
}

TEST_F(Emulator, GivesAMissingWaitAWrongResult) {
  const PinnedBuffer<int> seen(gpu, 1);
  launch(*stream, 1, Mirror{values.data(), Fault::none});
  EXPECT_THAT(values.download(*gpu.make_stream()), Not(Each(64)));
  stream->copy(seen.data(), values.data(), sizeof(int));
  EXPECT_NE(*seen.data(), 64);
  stream->finish();
  EXPECT_EQ(*seen.data(), 64);
}

TEST_F(Emulator, FreezesAGraphsArgumentsAndRefusesWhatAGpuWould) {
  Mirror kernel{values.data(), Fault::none};
  const auto graph = stream->capture([&] { launch(*stream, 1, kernel); });
  kernel.fault = Fault::stale_shared;
  stream->replay(*graph);
  EXPECT_THAT(values.download(*stream), Each(64));
  EXPECT_THROW(stream->capture([&] { stream->finish(); }), std::runtime_error);
  EXPECT_THROW(stream->capture([&] { gpu.allocate(1, Memory::device); }), std::runtime_error);
  EXPECT_THROW(launch(*stream, 1, kernel, 100 << 10), std::runtime_error);
}

}  // namespace
}  // namespace shakedown::device
