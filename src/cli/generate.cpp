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
    world.together([&] {
      if (prepared.cases.size() != 1 || !prepared.cases[0].benchmark->generate) {
        throw input_error(
            "generate takes one benchmark that reads input, and one value for each parameter");
      }
      if (prepared.cases[0].settings.has("train"))
        throw input_error("generate writes to -o; --train is for reading");
    });
    const Case& one = prepared.cases[0];
    Progress progress(world.is_root());
    const Team team = machine.capacity().team(machine.threads_for(one.settings));
    const std::string flags = one.benchmark->generate(
        one.settings, {request.output, request.force, world, team, progress});
    progress.clear_bar();
    world.on_root([&] {
      print_output(
          fmt::format("Written. To use it: shakedown run {} {}\n", one.benchmark->name, flags));
    });
    return ExitStatus::passed;
  });
}

}  // namespace shakedown
