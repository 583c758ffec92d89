// The loops of STREAM and BabelStream, with their counting: only the bytes that a loop asks for,
// over its best pass.
#include <algorithm>
#include <array>

#include "benchmarks/roofline/probes.hpp"
#include "harness/progress.hpp"
#include "kernels/device/modules.hpp"

namespace shakedown::roofline {
namespace {

struct CountedLoop {
  Loop loop;
  const char* name;
  int arrays;
};

constexpr std::array<CountedLoop, 5> loops{{{Loop::copy, "copy", 2},
                                            {Loop::scale, "scale", 2},
                                            {Loop::add, "add", 3},
                                            {Loop::triad, "triad", 3},
                                            {Loop::dot, "dot", 2}}};

}  // namespace

std::unique_ptr<Ops> make_ops(const Context& context, std::size_t array_bytes) {
  const std::size_t elements = array_bytes / sizeof(double);
  return context.gpu == nullptr ? make_cpu_ops(elements, context.threads)
                                : device::cuda_module().make_roofline_ops(*context.gpu, elements);
}

void probe_memory(Context& context, std::size_t array_bytes, Outcome& outcome) {
  std::unique_ptr<Ops> ops;
  context.ranks.together([&] { ops = make_ops(context, array_bytes); });
  for (const CountedLoop& counted : loops) {
    context.progress.enter(counted.name);
    Pace best;
    const int ways = ops->ways(counted.loop);
    for (int way = 0; way < ways; ++way) {
      const Passes passes = time_passes(
          context.ranks, [&](std::int64_t times) { ops->run(counted.loop, way, times); },
          context.settings.real("seconds") / ways);
      if (!ops->check(counted.loop)) fail_check(outcome, counted.name);
      outcome.timed_seconds += passes.timed_seconds;
      const auto pass = static_cast<std::size_t>(std::ranges::min_element(passes.slowest) -
                                                 passes.slowest.begin());
      if (passes.slowest[pass] < best.slowest) best = {passes.slowest[pass], passes.own[pass]};
    }
    add_rate(outcome, context.ranks,
             {fmt::format("{}_bytes_per_second", counted.name), "B/s",
              counted.arrays * static_cast<double>(array_bytes), counted.loop == Loop::triad},
             best);
  }
}

}  // namespace shakedown::roofline
