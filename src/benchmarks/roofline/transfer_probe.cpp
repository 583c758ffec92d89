// Copies between pinned host memory and the GPU, one way at a time.
#include <algorithm>

#include "benchmarks/roofline/probes.hpp"
#include "harness/progress.hpp"
#include "kernels/device/buffer.hpp"
#include "kernels/random.hpp"

namespace shakedown::roofline {

void probe_transfers(Context& context, std::size_t bytes, Outcome& outcome) {
  device::Gpu& gpu = *context.gpu;
  const std::size_t words = bytes / sizeof(std::uint64_t);
  const auto stream = gpu.make_stream();
  device::PinnedBuffer<std::uint64_t> sent;
  device::PinnedBuffer<std::uint64_t> received;
  device::Buffer<std::uint64_t> on_device;
  context.ranks.together([&] {
    sent = {gpu, words};
    received = {gpu, words};
    on_device = {gpu, words};
  });
  for (std::size_t i = 0; i < words; ++i) {
    sent.data()[i] = random_bits(static_cast<std::uint64_t>(context.settings.count("seed")), i);
    received.data()[i] = 0;
  }
  stream->clear(on_device.data(), bytes);

  const auto time = [&](const std::string& name, void* to, const void* from) {
    context.progress.enter(name);
    const Repeatable copy = [&](std::int64_t times) {
      for (std::int64_t done = 0; done < times; ++done) stream->copy(to, from, bytes);
      stream->finish();
    };
    const Passes passes = time_passes(context.ranks, copy, context.settings.real("seconds"));
    outcome.timed_seconds += passes.timed_seconds;
    add_rate(outcome, context.ranks,
             {name + "_bytes_per_second", "B/s", static_cast<double>(bytes)},
             {median(passes.slowest), median(passes.own)});
  };
  time("host_to_device", on_device.data(), sent.data());
  time("device_to_host", received.data(), on_device.data());
  if (!std::equal(sent.data(), sent.data() + words, received.data()))
    fail_check(outcome, "a copy to the GPU and back");
}

}  // namespace shakedown::roofline
