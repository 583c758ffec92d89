// Copies between pinned host memory and the GPU, one way at a time.
#include "benchmarks/roofline/probes.hpp"
#include "benchmarks/roofline/round_trip.hpp"
#include "harness/progress.hpp"

namespace shakedown::roofline {

void probe_transfers(Context& context, std::size_t bytes, Outcome& outcome) {
  std::optional<RoundTrip> trip;
  context.ranks.together(
      [&] { trip.emplace(*context.gpu, bytes, context.settings.count("seed")); });
  const auto time = [&](const std::string& name, const Repeatable& copy) {
    context.progress.enter(name);
    const Passes passes = time_passes(context.ranks, copy, context.settings.real("seconds"));
    outcome.timed_seconds += passes.timed_seconds;
    add_rate(outcome, context.ranks,
             {name + "_bytes_per_second", "B/s", static_cast<double>(bytes)},
             {median(passes.slowest), median(passes.own)});
  };
  time("host_to_device", [&](std::int64_t times) { trip->upload(times); });
  time("device_to_host", [&](std::int64_t times) { trip->download(times); });
  if (!trip->came_back_whole()) fail_check(outcome, "a copy to the GPU and back");
}

}  // namespace shakedown::roofline
