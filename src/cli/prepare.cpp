#include "cli/prepare.hpp"

#include <fmt/chrono.h>
#include <unistd.h>

#include "benchmarks/benchmarks.hpp"
#include "harness/machine.hpp"
#include "system/inventory.hpp"

namespace shakedown {

PreparedCases prepare_cases(Communicator& world, const CaseRequest& request) {
  PreparedCases prepared;
  world.together([&] {
    const Suite suite = find_suite(all_benchmarks(), request.target);
    prepared = {suite.name, expand_cases(all_benchmarks(), suite, request.overrides), {suite.file}};
    for (Case& one : prepared.cases) {
      resolve_device(one.settings);
      for (const auto& path : one.paths(Parameter::Kind::input_path))
        prepared.inputs.push_back(path);
    }
  });
  return prepared;
}

std::filesystem::path results_path(const CaseRequest& request, const std::string& suite_name) {
  if (!request.output.empty()) return request.output;
  // Jobs and processes that start in the same second still get a file each.
  const std::string job = job_id();
  return fmt::format("outputs/{}-{:%Y%m%d-%H%M%S}-{}{}.h5", suite_name,
                     fmt::gmtime(std::time(nullptr)), job.empty() ? "" : job + '-', ::getpid());
}

}  // namespace shakedown
