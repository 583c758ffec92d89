// Each point is a launch of `run` with a results file of its own, which lets it be resumed as any
// run is. Those files go once the sweep has all of its cases.
#include <algorithm>
#include <set>

#include "base/output_file.hpp"
#include "base/text.hpp"
#include "cli/launches.hpp"
#include "cli/prepare.hpp"
#include "harness/resumption.hpp"
#include "harness/suite_runner.hpp"
#include "kernels/simd.hpp"
#include "mpi/job.hpp"
#include "results/merge.hpp"
#include "results/results_file.hpp"
#include "system/interruption.hpp"

namespace shakedown {
namespace {

namespace fs = std::filesystem;

std::int64_t done_in(const Results& results) {
  return std::ranges::count_if(results.cases, is_done);
}

Results saved_by(const Launch& launch) {
  Results results = fs::exists(launch.part) ? read_results(launch.part) : Results{};
  // A launch with fewer threads than the machine has is what was asked for.
  for (CaseResult& one : results.cases) std::erase(one.flags, "idle_cores");
  return results;
}

// A failed case for each that the launch did not reach.
void add_lost_cases(Results& results, const std::vector<Case>& cases, const SweepPoint& point,
                    int exit_status) {
  for (const Case& one : cases) {
    if (std::ranges::count(results.cases, one.index, &CaseResult::index) > 0) continue;
    CaseResult& lost = results.cases.emplace_back();
    lost.index = one.index;
    lost.benchmark = one.benchmark->name;
    lost.status = "failed";
    lost.message =
        fmt::format("its launch ended with status {}; the cause is on standard error", exit_status);
    lost.parameters = one.settings.values;
    lost.parameters["nodes"] = std::int64_t{point.nodes};
    lost.parameters["ranks"] = std::int64_t{point.nodes} * point.ranks;
    if (point.threads > 0) lost.parameters["threads"] = std::int64_t{point.threads};
    lost.parameters["simd"] = point.simd == "auto" ? available_simd_targets().at(0) : point.simd;
  }
}

class Sweep {
 public:
  Sweep(const CaseRequest& request, const PreparedCases& prepared, fs::path results_file,
        std::vector<Launch> launches)
      : request_(request),
        prepared_(prepared),
        results_file_(std::move(results_file)),
        launches_(std::move(launches)),
        saved_(launches_.size()) {
    std::vector<std::string> titles(launches_.size());
    std::ranges::transform(launches_, titles.begin(), &Launch::title);
    key_ = cases_key(prepared.cases, titles);
  }

  ExitStatus run() {
    check_outputs(request_, prepared_, results_file_);
    const bool continues = request_.resume && fs::exists(results_file_);
    if (continues) {
      const Results earlier = read_to_resume(results_file_, key_);
      if (done_in(earlier) == planned_cases()) return conclude(earlier, status_of_done(earlier));
      take_up(earlier);
    } else if (!request_.resume) {
      for (const Launch& launch : launches_) check_output_path(launch.part, request_.force);
    }
    for (const Launch& launch : launches_) launch.check();
    if (!request_.resume) remove_parts();

    catch_interruptions();
    ExitStatus status = ExitStatus::passed;
    for (std::size_t i = 0; i < launches_.size() && status != ExitStatus::interrupted; ++i) {
      status = std::max(status, run_point(i));
      publish("running");
    }
    return conclude(publish(run_status_name(status)), status);
  }

 private:
  [[nodiscard]] std::int64_t planned_cases() const {
    return std::ssize(launches_) * std::ssize(prepared_.cases);
  }

  void take_up(const Results& earlier) {
    std::ranges::transform(launches_, saved_.begin(), saved_by);
    if (done_in(merge_launches(saved_)) >= done_in(earlier)) return;
    throw input_error("--resume: {0} cannot be continued without its files {0}.point-*",
                      results_file_.string());
  }

  ExitStatus run_point(std::size_t index) {
    const Launch& launch = launches_[index];
    Results& saved = saved_[index];
    if (done_in(saved) == std::ssize(prepared_.cases)) return status_of_done(saved);
    if (interruption_requested()) return ExitStatus::interrupted;
    fmt::print(stderr, "Launch {} of {}: {}\n", index + 1, launches_.size(), launch.title());
    std::error_code absent;
    const auto written_before = fs::last_write_time(launch.part, absent);
    const int exit_status = launch.run();
    ExitStatus status =
        exit_status <= 4 ? static_cast<ExitStatus>(exit_status) : ExitStatus::failure;
    if (interruption_requested()) status = ExitStatus::interrupted;
    // `run` leaves a file alone if it is of other cases or other hardware.
    if (status == ExitStatus::bad_input && !absent &&
        fs::last_write_time(launch.part, absent) == written_before) {
      throw input_error("this launch cannot continue {}", launch.part.string());
    }
    saved = saved_by(launch);
    if (status == ExitStatus::interrupted) return status;
    add_lost_cases(saved, prepared_.cases, launch.point, exit_status);
    // A launcher's own errors have statuses that look like ours.
    return status <= ExitStatus::check_failed && done_in(saved) < std::ssize(prepared_.cases)
               ? ExitStatus::failure
               : status;
  }

  Results publish(const char* status) const {
    Results merged = merge_launches(saved_);
    std::set<std::string> targets;
    for (const CaseResult& one : merged.cases) targets.insert(text_of(one.parameters, "simd"));
    merged.run["simd"] = join({targets.begin(), targets.end()}, ",");
    merged.run["command"] = request_.command_line;
    merged.run["planned_cases"] = planned_cases();
    merged.run["cases_key"] = key_;
    merged.run["status"] = status;
    if (!merged.ranks.empty()) publish_results(results_file_, merged);
    return merged;
  }

  void remove_parts() const {
    for (const Launch& launch : launches_) fs::remove(launch.part);
  }

  [[nodiscard]] ExitStatus conclude(const Results& merged, ExitStatus status) const {
    if (merged.ranks.empty()) return status;
    print_results(request_, results_file_, merged);
    if (done_in(merged) == planned_cases()) {
      remove_parts();
    } else {
      print_message(
          fmt::format("--resume {} does the missing cases, from the .point files beside it",
                      shell_word(results_file_.string())));
    }
    return status;
  }

  const CaseRequest& request_;
  const PreparedCases& prepared_;
  fs::path results_file_;
  std::vector<Launch> launches_;
  std::vector<Results> saved_;  // by each launch
  std::string key_;
};

// Left to choose, a point whose GPUs do not work would run on its CPUs.
void insist_on_gpus(CaseRequest& request, const std::vector<Case>& cases) {
  const auto is_auto = [](const Case& one) { return one.settings.text("device") == "auto"; };
  if (std::ranges::count(request.overrides, "device", &Assignment::name) == 0 &&
      std::ranges::any_of(cases, is_auto) && std::ranges::none_of(cases, [](const Case& one) {
        return one.settings.text("device") == "cpu";
      })) {
    request.overrides.push_back({"device", {"cuda"}, "--gpus"});
  }
}

}  // namespace

ExitStatus sweep_command(CaseRequest request, const SweepRequest& sweep) {
  if (has_launcher()) throw input_error("sweep starts the ranks itself; run it without a launcher");
  const std::vector<SweepPoint> points = take_points(request, sweep);
  Communicator alone;
  const PreparedCases prepared = prepare_cases(alone, request);
  for (const Case& one : prepared.cases) {
    if (!one.paths(Parameter::Kind::output_path).empty())
      throw input_error("every point of a sweep would write the same model; save it with run");
  }
  if (sweep.gpus) insist_on_gpus(request, prepared.cases);
  const fs::path results_file = results_path(request, prepared.suite_name);
  std::vector<Launch> launches = plan_launches(request, sweep, points, results_file);
  if (!sweep.dry_run) return Sweep(request, prepared, results_file, std::move(launches)).run();
  for (const Launch& launch : launches) print_output(shell_line(launch.command) + '\n');
  return ExitStatus::passed;
}

}  // namespace shakedown
