#include "harness/case_runner.hpp"

#include <algorithm>
#include <cmath>

#include "harness/build_info.hpp"
#include "harness/samples.hpp"
#include "harness/telemetry.hpp"
#include "results/flags.hpp"
#include "system/usage.hpp"

namespace shakedown {
namespace {

// One repeat, with the figures that every benchmark has.
Outcome measure(Communicator& world, const Machine& machine, const Case& one, Progress& progress) {
  const Capacity& capacity = machine.capacity();
  device::Gpu* gpu = one.settings.on_gpu() ? machine.gpu().gpu : nullptr;
  if (gpu != nullptr) gpu->reset_peak_bytes();
  const bool peak_is_own = reset_peak_resident_bytes();
  const auto throttling = ThrottleCounters::read(machine.cpus());
  world.barrier();
  Telemetry telemetry(gpu != nullptr && machine.gpu().is_first ? gpu->facts().uuid : "",
                      machine.is_first_on_node());
  Context context{one.settings,
                  world,
                  machine.threads_for(one.settings),
                  capacity.memory_bytes - capacity.idle_bytes,
                  gpu,
                  machine,
                  progress,
                  telemetry};
  const Stopwatch clock;
  const double cpu_before = cpu_seconds();

  Outcome outcome = one.benchmark->run(context);

  const double wall = clock.seconds();
  const double cpu = cpu_seconds() - cpu_before;
  outcome.figures.push_back({"wall_seconds", "s", world.all_reduce(wall, Combine::max)});
  outcome.figures.push_back({"cpu_seconds", "s", world.all_reduce(cpu, Combine::sum)});
  // Where the peak cannot be reset it belongs to this repeat only if this repeat raised it.
  const auto peak = static_cast<double>(peak_resident_bytes());
  static double earlier_peak = 0;
  if (!world.any(peak == 0 || (!peak_is_own && peak <= earlier_peak))) {
    outcome.figures.push_back({"peak_rss_bytes", "B", world.all_reduce(peak, Combine::max)});
  }
  earlier_peak = peak;
  if (gpu != nullptr) {
    const auto held = static_cast<double>(gpu->peak_bytes());
    outcome.figures.push_back({"peak_device_bytes", "B", world.all_reduce(held, Combine::max)});
    outcome.of_rank.push_back({"peak_device_bytes", "B", {held}});
    if (world.any(machine.gpu().sharers > 1)) outcome.flags.emplace_back(flags::shared_gpu.name);
  }
  telemetry.add_to(outcome, world);
  if (world.any(ThrottleCounters::read(machine.cpus()).held_back_since(throttling, wall))) {
    outcome.flags.emplace_back(flags::throttled.name);
  }
  for (const Figure& figure : outcome.figures) {
    if (!std::isfinite(figure.value) && outcome.failed_check.empty()) {
      outcome.failed_check = fmt::format("{} is {}", figure.name, figure.value);
    }
  }
  outcome.failed_check = world.first_text(outcome.failed_check);
  return outcome;
}

// A metric that some repeat lacks, such as the time to a missed target, is left out.
std::vector<Metric> metrics_of(const std::vector<Outcome>& repeats) {
  std::vector<Metric> metrics;
  if (repeats.empty()) return metrics;
  for (const Figure& first : repeats[0].figures) {
    Metric metric{first.name, first.unit, {}, first.is_headline};
    for (const Outcome& outcome : repeats) {
      const auto found = std::ranges::find(outcome.figures, first.name, &Figure::name);
      if (found != outcome.figures.end()) metric.repeats.push_back(found->value);
    }
    if (metric.repeats.size() == repeats.size()) metrics.push_back(std::move(metric));
  }
  return metrics;
}

std::set<std::string> flags_of_timing(const std::vector<Outcome>& repeats,
                                      const std::vector<Metric>& metrics) {
  constexpr double shortest_seconds = 0.1;
  constexpr double widest_spread = 0.1;
  std::set<std::string> found;
  std::vector<double> seconds;
  for (const Outcome& outcome : repeats) {
    found.insert(outcome.flags.begin(), outcome.flags.end());
    seconds.push_back(outcome.timed_seconds);
  }
  if (seconds.empty()) return found;
  if (median(seconds) < shortest_seconds) found.insert(flags::too_short.name);
  for (const Metric& metric : metrics) {
    // Tails vary by their nature.
    const bool is_judged = metric.is_headline && !metric.name.starts_with("p99");
    if (is_judged && relative_spread(metric.repeats) > widest_spread)
      found.insert(flags::high_spread.name);
  }
  return found;
}

const char* status_name(ExitStatus status) {
  if (status == ExitStatus::passed) return "passed";
  return status == ExitStatus::interrupted ? "interrupted" : "failed";
}

}  // namespace

FinishedCase run_case(Communicator& world, const Machine& machine, const Case& one,
                      Progress& progress) {
  const Capacity& capacity = machine.capacity();
  const int threads = machine.threads_for(one.settings);
  FinishedCase finished;
  CaseResult& result = finished.result;
  std::vector<Outcome> repeats;
  try {
    while (finished.status == ExitStatus::passed &&
           std::ssize(repeats) < one.settings.count("repeats")) {
      Outcome outcome = measure(world, machine, one, progress);
      if (!outcome.failed_check.empty()) {
        finished.status = ExitStatus::check_failed;
        result.message = outcome.failed_check;
      }
      if (outcome.interrupted) finished.status = ExitStatus::interrupted;
      // Part of a repeat would spoil the median of whole ones.
      if (!outcome.interrupted || repeats.empty()) repeats.push_back(std::move(outcome));
    }
  } catch (const AgreedError& error) {
    finished.status = error.status();
    result.message = error.what();
  }
  progress.enter("gathering results");

  result.index = one.index;
  result.benchmark = one.benchmark->name;
  result.status = status_name(finished.status);
  result.parameters = one.settings.values;
  result.parameters["ranks"] = std::int64_t{capacity.ranks};
  result.parameters["nodes"] = std::int64_t{capacity.nodes};
  result.parameters["threads"] = world.all_reduce(std::int64_t{threads}, Combine::max);
  if (!repeats.empty()) {
    for (const auto& [name, value] : repeats[0].parameters) result.parameters[name] = value;
    result.details = repeats[0].details;
    result.work_key = repeats[0].work_key;
  }
  result.metrics = metrics_of(repeats);
  gather_samples(world, repeats, result);

  std::set<std::string> found = flags_of_timing(repeats, result.metrics);
  const int threads_run = repeats.empty() ? threads : repeats[0].threads_run;
  if (machine.is_oversubscribed(world, threads_run)) found.insert(flags::oversubscribed.name);
  if (!machine.idle_core_advice().empty()) found.insert(flags::idle_cores.name);
  if (!build_info().optimised) found.insert(flags::debug_build.name);
  result.flags.assign(found.begin(), found.end());
  return finished;
}

}  // namespace shakedown
