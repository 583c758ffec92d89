#include <gmock/gmock.h>

#include <numeric>

#include "harness/gpu_choice.hpp"
#include "kernels/device/buffer.hpp"
#include "system/gpu_sensors.hpp"
#include "tests/support/test_gpu.hpp"

namespace shakedown::device {
namespace {

using testing::Each;
using testing::ElementsAre;

TEST(Gpu, CountsItsPeakMemory) {
  SHAKEDOWN_REQUIRE_GPU();
  Gpu& gpu = test_gpu();
  gpu.reset_peak_bytes();
  const std::size_t before = gpu.peak_bytes();
  {
    const Buffer<int> first(gpu, 100);
    const Buffer<int> second(gpu, 50);
    const PinnedBuffer<int> on_host(gpu, 1000);
  }
  const Buffer<int> third(gpu, 120);
  EXPECT_EQ(gpu.peak_bytes() - before, 600);
}

TEST(Gpu, AStreamFollowsAnEventOfAnother) {
  SHAKEDOWN_REQUIRE_GPU();
  Gpu& gpu = test_gpu();
  const auto first = gpu.make_stream();
  const auto second = gpu.make_stream();
  const Buffer<int> values(gpu, *first, std::vector(1 << 20, 5));
  const auto start = gpu.make_event();
  const auto cleared = gpu.make_event();
  first->record(*start);
  first->clear(values.data(), values.bytes());
  first->record(*cleared);
  second->follow(*cleared);
  EXPECT_THAT(values.download(*second), Each(0));
  EXPECT_GT(cleared->seconds_since(*start), 0);
}

TEST(Gpu, AGraphRunsOnlyWhenReplayedAndSeesNewData) {
  SHAKEDOWN_REQUIRE_GPU();
  Gpu& gpu = test_gpu();
  const auto stream = gpu.make_stream();
  const PinnedBuffer<int> source(gpu, 1);
  const Buffer<int> value(gpu, *stream, std::vector{1});
  const auto graph =
      stream->capture([&] { stream->copy(value.data(), source.data(), sizeof(int)); });
  EXPECT_THAT(value.download(*stream), ElementsAre(1));
  for (const int given : {2, 3}) {
    *source.data() = given;
    stream->replay(*graph);
    EXPECT_THAT(value.download(*stream), ElementsAre(given));
  }
}

TEST(Sensors, AHardwareSlowdownCountsOnlyIfItLasts) {
  const auto names_for = [](const std::vector<std::uint64_t>& reasons) {
    std::vector<GpuReading> readings(reasons.size());
    for (std::size_t i = 0; i < reasons.size(); ++i) readings[i].throttle_reasons = reasons[i];
    return throttle_reason_names(throttle_reasons_in(readings));
  };
  EXPECT_EQ(names_for({0x8, 0, 0x8}), "");
  EXPECT_EQ(names_for({0, 0x8, 0x8}), "hardware_slowdown");
  EXPECT_EQ(names_for({0, 0x48, 0}), "heat");
}

TEST(Choice, RanksTakeTheLeastUsedCardThatTheySee) {
  const std::vector<std::string> all{"a", "b", "c"};
  EXPECT_THAT(assign_gpus({all, all, all, all}), ElementsAre(0, 1, 2, 0));
  EXPECT_THAT(assign_gpus({{"a"}, {"b"}, {"c"}}), ElementsAre(0, 0, 0));
  EXPECT_THAT(assign_gpus({{"a", "b"}, {"c", "d"}, {"a", "b"}, {"c", "d"}}),
              ElementsAre(0, 0, 1, 1));
}

}  // namespace
}  // namespace shakedown::device
