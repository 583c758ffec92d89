#include "base/activity.hpp"
#include "benchmarks/benchmarks.hpp"
#include "cli/prepare.hpp"
#include "harness/agreement.hpp"
#include "harness/plan.hpp"
#include "harness/resumption.hpp"
#include "harness/suite_runner.hpp"
#include "mpi/job.hpp"
#include "mpi/watchdog.hpp"
#include "system/interruption.hpp"

namespace shakedown {
namespace {

// MPI has to know before it starts. A mistake in the suite is reported once it has.
bool has_threads(const CaseRequest& request) {
  try {
    return std::ranges::any_of(
        find_suite(all_benchmarks(), request.target).entries, [](const SuiteEntry& entry) {
          return find_benchmark(all_benchmarks(), entry.benchmark, entry.place).has_threads;
        });
  } catch (const Error&) {
    return true;
  }
}

// Cases that are done need no room, and one that was begun may have written its own outputs.
void check_what_is_left(const CaseRequest& request, PreparedCases left, const Capacity& capacity,
                        const RunDescription& run) {
  const std::vector<CaseResult>& begun = run.earlier.cases;
  const auto result_of = [&](const Case& one) {
    return std::ranges::find(begun, one.index, &CaseResult::index);
  };
  std::erase_if(left.cases, [&](const Case& one) {
    return result_of(one) != begun.end() && is_done(*result_of(one));
  });
  make_plan(left.cases, capacity, run.results_file).require_fit();
  std::erase_if(left.cases, [&](const Case& one) {
    return result_of(one) != begun.end() ||
           text_of(run.earlier.run, "running_case") == std::to_string(one.index);
  });
  check_outputs(request, left, run.results_file);
}

ExitStatus run_on(Communicator& world, const CaseRequest& request) {
  catch_interruptions();  // again: some network libraries take the signals when MPI loads them
  const Watchdog watchdog(request.timeout_seconds);
  PreparedCases prepared = prepare_cases(world, request);
  const Machine machine(world, may_use_gpu(prepared.cases));
  std::string device_choice;
  world.together([&] {
    device_choice =
        resolve_devices(prepared.cases, machine.gpu().gpu != nullptr, machine.gpu().absence);
  });
  const std::string simd = agree_on_simd(world, request.simd);
  const std::filesystem::path results_file = results_path(request, prepared.suite_name);
  RunDescription description{
      prepared.suite_name, request.command_line, request.label, simd, results_file, {}};
  activity().enter("planning");
  world.on_root([&] {
    if (request.resume && std::filesystem::exists(results_file))
      description.earlier = read_to_resume(results_file, cases_key(prepared.cases));
    check_what_is_left(request, prepared, machine.capacity(), description);
    std::fputs(device_choice.c_str(), stderr);
    if (!machine.idle_core_advice().empty()) print_message(machine.idle_core_advice());
  });

  const FinishedRun run = run_suite(world, machine, prepared.cases, description);
  world.on_root([&] {
    if (run.saved) print_results(request, results_file, run.results);
  });
  return run.status;
}

}  // namespace

ExitStatus run_command(const CaseRequest& request) {
  catch_interruptions();
  return run_as_job([&](Communicator& world) { return run_on(world, request); },
                    has_threads(request));
}

}  // namespace shakedown
