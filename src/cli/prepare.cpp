#include "cli/prepare.hpp"

#include <fmt/chrono.h>
#include <unistd.h>

#include <algorithm>

#include "analysis/report.hpp"
#include "base/output_file.hpp"
#include "base/text.hpp"
#include "benchmarks/benchmarks.hpp"
#include "system/inventory.hpp"

namespace shakedown {

namespace fs = std::filesystem;

PreparedCases prepare_cases(Communicator& world, const CaseRequest& request) {
  PreparedCases prepared;
  world.together([&] {
    const Suite suite = find_suite(all_benchmarks(), request.target);
    prepared = {suite.name, expand_cases(all_benchmarks(), suite, request.overrides), {suite.file}};
    for (const Case& one : prepared.cases) {
      for (const auto kind : {Parameter::Kind::input_path, Parameter::Kind::input_paths}) {
        std::ranges::copy(one.paths(kind), std::back_inserter(prepared.inputs));
      }
    }
  });
  return prepared;
}

bool may_use_gpu(const std::vector<Case>& cases) {
  return std::ranges::any_of(cases, [](const Case& one) {
    return one.settings.on_gpu() || one.settings.text("device") == "auto";
  });
}

std::string resolve_devices(std::vector<Case>& cases, bool has_gpu, const std::string& absence) {
  bool was_asked = false;
  for (Case& one : cases) {
    if (one.settings.on_gpu() && !has_gpu) throw input_error("--device cuda: {}", absence);
    if (one.settings.text("device") != "auto") continue;
    one.settings.values["device"] = has_gpu ? "cuda" : "cpu";
    was_asked = true;
  }
  if (!was_asked) return {};
  return has_gpu ? "--device auto chose the GPU\n"
                 : "--device auto chose the CPU: " + absence + '\n';
}

std::filesystem::path results_path(const CaseRequest& request, const std::string& suite_name) {
  if (!request.output.empty()) return request.output;
  // Jobs and processes that start in the same second still get a file each.
  const std::string job = job_id();
  return fmt::format("outputs/{}-{:%Y%m%d-%H%M%S}-{}{}.h5", suite_name,
                     fmt::gmtime(std::time(nullptr)), job.empty() ? "" : job + '-', ::getpid());
}

void check_outputs(const CaseRequest& request, const PreparedCases& prepared,
                   const fs::path& results_file) {
  std::error_code reported_below;
  if (request.output.empty()) fs::create_directories(folder_of(results_file), reported_below);
  check_output_path(results_file, request.force || request.resume, prepared.inputs);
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

void print_results(const CaseRequest& request, const fs::path& results_file,
                   const Results& results) {
  const std::string where = fmt::format("\nResults are in {}\n", printable(results_file.string()));
  // Any other format is for a program to read.
  if (request.format != "text") std::fputs(where.c_str(), stderr);
  print_output(render_report({{results_file.string(), results}}, request.format) +
               (request.format == "text" ? where : ""));
}

}  // namespace shakedown
