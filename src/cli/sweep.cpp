#include <unistd.h>

#include <algorithm>
#include <set>

#include "analysis/report.hpp"
#include "base/output_file.hpp"
#include "base/text.hpp"
#include "cli/prepare.hpp"
#include "harness/suite_runner.hpp"
#include "harness/sweep_points.hpp"
#include "kernels/simd.hpp"
#include "mpi/job.hpp"
#include "results/merge.hpp"
#include "results/results_file.hpp"
#include "system/child_process.hpp"
#include "system/interruption.hpp"

namespace shakedown {
namespace {

namespace fs = std::filesystem;

std::vector<int> counts_of(const std::string& name, const std::string& list) {
  std::vector<int> counts;
  for (const std::string& item : split(list, ',')) {
    counts.push_back(static_cast<int>(std::get<std::int64_t>(
        Parameter::count(name, "", 1, 4096, "").parse(item, flag_of(name)))));
  }
  return counts;
}

// The threads belong to the launches, so they are taken out of the cases' parameters.
std::vector<SweepPoint> take_points(CaseRequest& request, const SweepRequest& sweep) {
  std::vector<int> threads;
  for (const Assignment& given : request.overrides) {
    if (given.name == "threads") threads = counts_of("threads", given.texts.at(0));
  }
  std::erase_if(request.overrides, [](const Assignment& given) { return given.name == "threads"; });
  std::vector<std::string> known = available_simd_targets();
  known.emplace_back("auto");
  std::vector<std::string> targets;
  for (const std::string& item : split(request.simd, ',')) {
    targets.push_back(
        std::get<std::string>(Parameter::choice("simd", known, "").parse(item, "--simd")));
  }
  std::vector<SweepPoint> points =
      sweep_points(counts_of("ranks", sweep.ranks), threads, targets, processors_here());
  if (points.empty()) throw input_error("--ranks and --simd need a value each");
  return points;
}

std::vector<std::string> command_for(const CaseRequest& request, const SweepPoint& point,
                                     const fs::path& part) {
  std::vector<std::string> words = launcher_for(point, processors_here());
  words.insert(words.end(), {fs::read_symlink("/proc/self/exe"), "run", request.target});
  const auto add = [&](const std::string& name, const auto& value) {
    words.push_back(fmt::format("{}={}", flag_of(name), value));
  };
  for (const Assignment& given : request.overrides) {
    for (const std::string& text : given.texts) add(given.name, text);
  }
  add("threads", point.threads);
  add("simd", point.simd);
  if (!request.label.empty()) add("label", request.label);
  if (request.timeout_seconds != CaseRequest().timeout_seconds)
    add("timeout", request.timeout_seconds);
  add("output", part.string());
  return words;
}

// What a launch saved, and a failed case for each that it did not reach.
Results results_of(const fs::path& part, const std::vector<Case>& cases, const SweepPoint& point,
                   int exit_status) {
  Results results = fs::exists(part) ? read_results(part) : Results{};
  fs::remove(part);
  for (CaseResult& one : results.cases) {
    // A launch with fewer threads than the machine has is what was asked for.
    std::erase(one.flags, "idle_cores");
  }
  if (interruption_requested()) return results;
  for (const Case& one : std::span(cases).subspan(std::min(cases.size(), results.cases.size()))) {
    CaseResult& lost = results.cases.emplace_back();
    lost.index = one.index;
    lost.benchmark = one.benchmark->name;
    lost.status = "failed";
    lost.message =
        fmt::format("its launch ended with status {}; the cause is on standard error", exit_status);
    lost.parameters = one.settings.values;
    lost.parameters["ranks"] = std::int64_t{point.ranks};
    lost.parameters["threads"] = std::int64_t{point.threads};
    lost.parameters["simd"] = point.simd == "auto" ? available_simd_targets().at(0) : point.simd;
  }
  return results;
}

Results merged_run(const std::vector<Results>& launches, const CaseRequest& request,
                   std::int64_t planned_cases, const char* status) {
  Results merged = merge_launches(launches);
  std::set<std::string> targets;
  for (const CaseResult& one : merged.cases) targets.insert(text_of(one.parameters, "simd"));
  merged.run["simd"] = join({targets.begin(), targets.end()}, ",");
  merged.run["command"] = request.command_line;
  merged.run["planned_cases"] = planned_cases;
  merged.run["status"] = status;
  return merged;
}

}  // namespace

ExitStatus sweep_command(CaseRequest request, const SweepRequest& sweep) {
  if (has_launcher()) throw input_error("sweep starts mpirun itself; run it without a launcher");
  const std::vector<SweepPoint> points = take_points(request, sweep);
  Communicator alone;
  const PreparedCases prepared = prepare_cases(alone, request);
  for (const Case& one : prepared.cases) {
    if (!one.paths(Parameter::Kind::output_path).empty())
      throw input_error("every point of a sweep would write the same model; save it with run");
  }
  const fs::path results_file = results_path(request, prepared.suite_name);
  const auto part_of = [&](std::size_t i) {
    return fmt::format("{}.{}-{}.h5", results_file.string(), ::getpid(), i);
  };
  if (sweep.dry_run) {
    for (std::size_t i = 0; i < points.size(); ++i)
      print_output(shell_line(command_for(request, points[i], part_of(i))) + '\n');
    return ExitStatus::passed;
  }
  check_outputs(request, prepared, results_file);

  catch_interruptions();
  ExitStatus status = ExitStatus::passed;
  std::vector<Results> launches;
  Results merged;
  for (std::size_t i = 0; i < points.size() && status != ExitStatus::interrupted; ++i) {
    const SweepPoint& point = points[i];
    fmt::print(stderr, "Launch {} of {}: {}, {}, {}\n", i + 1, points.size(),
               counted(point.ranks, "rank"), counted(point.threads, "thread"), point.simd);
    const int exit_status = run_child(command_for(request, point, part_of(i)));
    status = std::max(
        status, exit_status <= 4 ? static_cast<ExitStatus>(exit_status) : ExitStatus::failure);
    if (interruption_requested()) status = ExitStatus::interrupted;
    launches.push_back(results_of(part_of(i), prepared.cases, point, exit_status));
    const bool is_over = i + 1 == points.size() || status == ExitStatus::interrupted;
    merged = merged_run(launches, request, std::ssize(points) * std::ssize(prepared.cases),
                        is_over ? run_status_name(status) : "running");
    if (!merged.ranks.empty()) publish_results(results_file, merged);
  }
  if (!merged.ranks.empty()) print_results(request, results_file, merged);
  return status;
}

}  // namespace shakedown
