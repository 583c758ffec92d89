#include "cli/prepare.hpp"
#include "harness/machine.hpp"
#include "harness/progress.hpp"
#include "mpi/job.hpp"
#include "system/interruption.hpp"

namespace shakedown {

ExitStatus generate_command(const CaseRequest& request) {
  catch_interruptions();
  return run_as_job([&](Communicator& world) {
    const PreparedCases prepared = prepare_cases(world, request);
    const Machine machine(world, false);
    world.on_root([&] {
      if (prepared.cases.size() != 1) {
        throw input_error("generate takes one benchmark, and one value for each parameter");
      }
      const Case& one = prepared.cases[0];
      if (!one.benchmark->generate)
        throw input_error("{} has no input to generate", one.benchmark->name);
      Progress progress(true);
      const std::string flags = one.benchmark->generate(
          one.settings,
          {request.output, request.force, machine.threads_for(one.settings), progress});
      progress.clear_bar();
      print_output(
          fmt::format("Written. To use it: shakedown run {} {}\n", one.benchmark->name, flags));
    });
    return ExitStatus::passed;
  });
}

}  // namespace shakedown
