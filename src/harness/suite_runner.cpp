#include "harness/suite_runner.hpp"

#include <fmt/chrono.h>
#include <zlib.h>

#include <algorithm>
#include <boost/version.hpp>

#include "base/text.hpp"
#include "harness/build_info.hpp"
#include "harness/case_runner.hpp"
#include "harness/resumption.hpp"
#include "kernels/device/modules.hpp"
#include "kernels/simd.hpp"
#include "mpi/job.hpp"
#include "results/hdf5.hpp"
#include "results/merge.hpp"
#include "results/results_file.hpp"
#include "system/interruption.hpp"
#include "system/inventory.hpp"

namespace shakedown {
namespace {

Attributes describe_run(const RunDescription& description, const std::vector<Case>& cases) {
  const BuildInfo build = build_info();
  return {
      {"status", "running"},
      {"label", description.label.empty() ? host_name() : description.label},
      {"suite", description.suite},
      {"command", description.command},
      {"start_time", fmt::format("{:%FT%TZ}", fmt::gmtime(std::time(nullptr)))},
      {"job", job_id()},
      {"simd", description.simd},
      {"planned_cases", std::ssize(cases)},
      {"cases_key", cases_key(cases)},
      {"version", build.version},
      {"commit", build.commit},
      {"compiler", build.compiler},
      {"build_flags", build.flags},
      {"mpi_version", mpi_library_version()},
      {"boost_version", fmt::format("{}.{}", BOOST_VERSION / 100000, BOOST_VERSION / 100 % 1000)},
      {"hdf5_version", hdf5::library_version()},
      {"highway_version", highway_version()},
      {"zlib_version", zlibVersion()}};
}

// Returns the cases that are done, on all ranks.
std::set<std::int64_t> take_up(Communicator& world, const Results& earlier, FinishedRun& run) {
  world.on_root([&] { carry_over(earlier, run.results); });
  if (world.any(status_of_done(run.results) != ExitStatus::passed))
    run.status = ExitStatus::check_failed;
  std::vector<std::int64_t> done(run.results.cases.size());
  std::ranges::transform(run.results.cases, done.begin(), &CaseResult::index);
  done = world.concatenate(done);
  return {done.begin(), done.end()};
}

}  // namespace

const char* run_status_name(ExitStatus status) {
  if (status == ExitStatus::passed) return "complete";
  return status == ExitStatus::interrupted ? "interrupted" : "failed";
}

FinishedRun run_suite(Communicator& world, const Machine& machine, const std::vector<Case>& cases,
                      const RunDescription& description) {
  FinishedRun run;
  Results& results = run.results;
  results.run = describe_run(description, cases);
  if (machine.gpu().gpu != nullptr) results.run["cuda_version"] = device::cuda_module().version();
  results.environment = stored_environment();
  results.ranks = machine.describe_ranks(world, description.simd);
  const std::vector<Attributes> own_ranks = results.ranks;
  const std::set<std::int64_t> done = take_up(world, description.earlier, run);

  Progress progress(world.is_root());
  if (!done.empty())
    progress.say(fmt::format("Resuming: {} of {} cases are done", done.size(), cases.size()));
  Stopwatch since_saved;
  const auto publish = [&] {
    progress.set_subject("");
    progress.enter("writing " + description.results_file.string());
    world.on_root([&] { publish_results(description.results_file, results); });
    since_saved = {};
  };
  std::set<std::string> said;
  const Benchmark* previous = nullptr;
  for (const Case& one : cases) {
    if (done.contains(one.index)) continue;
    results.run["running_case"] = one.index;
    // Saving takes longer than the points of a sweep do.
    const bool continues_sweep =
        std::exchange(previous, one.benchmark) == one.benchmark && one.benchmark->points;
    const bool is_due = !continues_sweep || world.any(since_saved.seconds() > 2);
    if (is_due) publish();
    if (world.any(interruption_requested())) run.status = ExitStatus::interrupted;
    if (run.status == ExitStatus::interrupted) break;

    if (is_due) progress.say(fmt::format("[{}/{}] {}", one.index + 1, cases.size(), one.title()));
    progress.set_subject(fmt::format("case {}, {}", one.index, one.benchmark->name));
    FinishedCase finished = run_case(world, machine, one, progress);
    const std::string& message = finished.result.message;
    if (world.is_root() && !message.empty() && said.insert(message).second) {
      print_message(finished.status == ExitStatus::check_failed
                        ? fmt::format("case {} failed its check: {}", one.index, message)
                        : message);
    }
    run.status = std::max(run.status, finished.status);
    finished.result.parameters["simd"] = description.simd;
    if (!done.empty()) note_other_hosts(finished.result, own_ranks, results.ranks);
    results.cases.insert(std::ranges::upper_bound(results.cases, one.index, {}, &CaseResult::index),
                         std::move(finished.result));
    if (run.status == ExitStatus::interrupted) break;
  }
  results.run.erase("running_case");
  results.run["status"] = run_status_name(run.status);

  // A file with nothing in it would only stand in the way of the corrected command.
  const bool measured = std::ranges::any_of(
      results.cases, [](const CaseResult& result) { return !result.metrics.empty(); });
  run.saved = world.any(measured) || run.status != ExitStatus::bad_input;
  if (run.saved) {
    publish();
  } else {
    world.on_root([&] { std::filesystem::remove(description.results_file); });
  }
  return run;
}

}  // namespace shakedown
