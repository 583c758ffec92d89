#include "analysis/report.hpp"
#include "base/activity.hpp"
#include "base/output_file.hpp"
#include "base/text.hpp"
#include "cli/prepare.hpp"
#include "harness/plan.hpp"
#include "harness/suite_runner.hpp"
#include "mpi/job.hpp"
#include "mpi/watchdog.hpp"
#include "system/interruption.hpp"

namespace shakedown {
namespace {

namespace fs = std::filesystem;

// Before any work, so that hours of it cannot end at a path that was wrong from the start.
void check_outputs(const CaseRequest& request, const PreparedCases& prepared,
                   const fs::path& results_file) {
  std::error_code reported_below;
  if (request.output.empty()) fs::create_directories(folder_of(results_file), reported_below);
  check_output_path(results_file, request.force, prepared.inputs);
  for (const Case& one : prepared.cases) {
    for (const fs::path& path : one.paths(Parameter::Kind::output_path)) {
      check_output_path(path, request.force, prepared.inputs);
      if (fs::weakly_canonical(fs::absolute(path)) ==
          fs::weakly_canonical(fs::absolute(results_file))) {
        throw input_error("{} is named for two outputs", path.string());
      }
    }
  }
}

}  // namespace

ExitStatus run_command(const CaseRequest& request) {
  catch_interruptions();
  return run_as_job([&](Communicator& world) {
    const Watchdog watchdog(request.timeout_seconds);
    const PreparedCases prepared = prepare_cases(world, request);
    const Machine machine(world);
    const std::string simd = agree_on_simd(world, request.simd);
    const fs::path results_file = results_path(request, prepared.suite_name);
    activity().enter("planning");
    world.on_root([&] {
      make_plan(prepared.cases, machine.capacity(), results_file).require_fit();
      check_outputs(request, prepared, results_file);
      if (!machine.idle_core_advice().empty()) print_message(machine.idle_core_advice());
    });

    const FinishedRun run =
        run_suite(world, machine, prepared.cases,
                  {prepared.suite_name, request.command_line, request.label, simd, results_file});
    world.on_root([&] {
      if (!run.saved) return;
      print_output(fmt::format("{}\nResults are in {}\n", text_report(run.results),
                               printable(results_file.string())));
    });
    return run.status;
  });
}

}  // namespace shakedown
