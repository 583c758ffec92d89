#include "cli/launches.hpp"

#include "base/output_file.hpp"
#include "base/text.hpp"
#include "harness/slurm.hpp"
#include "kernels/simd.hpp"
#include "system/child_process.hpp"

namespace shakedown {
namespace {

namespace fs = std::filesystem;

std::vector<int> counts_of(const std::string& name, const std::string& list, double most = 4096) {
  std::vector<int> counts;
  for (const std::string& item : split(list, ',')) {
    counts.push_back(static_cast<int>(std::get<std::int64_t>(
        Parameter::count(name, "", 1, most, "").parse(item, flag_of(name)))));
  }
  if (counts.empty()) throw input_error("{} needs a value", flag_of(name));
  return counts;
}

std::vector<std::string> simd_targets_of(const std::string& list, bool is_elsewhere) {
  std::vector<std::string> known = is_elsewhere ? known_simd_targets() : available_simd_targets();
  known.emplace_back("auto");
  std::vector<std::string> targets;
  for (const std::string& item : split(list, ',')) {
    targets.push_back(
        std::get<std::string>(Parameter::choice("simd", known, "").parse(item, "--simd")));
  }
  if (targets.empty()) throw input_error("--simd needs a value");
  return targets;
}

void check_request(const SweepRequest& sweep) {
  if (sweep.ranks && sweep.gpus) throw input_error("--gpus gives a rank to each GPU; drop --ranks");
  if (sweep.launcher != "slurm" && (sweep.nodes || sweep.gpus || !sweep.sbatch_options.empty()))
    throw input_error("--nodes, --gpus and --sbatch need --launcher slurm");
  if (allocated_nodes() > 0 && !sweep.sbatch_options.empty())
    throw input_error("--sbatch: within a job, the points are steps of that job");
}

std::vector<std::string> run_words(const CaseRequest& request, const SweepPoint& point,
                                   const fs::path& part) {
  std::vector<std::string> words{fs::read_symlink("/proc/self/exe"), "run", request.target};
  const auto add = [&](const std::string& name, const auto& value) {
    words.push_back(fmt::format("{}={}", flag_of(name), value));
  };
  for (const Assignment& given : request.overrides) {
    for (const std::string& text : given.texts) add(given.name, text);
  }
  if (point.threads > 0) add("threads", point.threads);
  add("simd", point.simd);
  if (!request.label.empty()) add("label", request.label);
  if (request.timeout_seconds != CaseRequest().timeout_seconds)
    add("timeout", request.timeout_seconds);
  add("output", part.string());
  words.emplace_back("--resume");
  return words;
}

fs::path log_of(const fs::path& part) { return part.string() + ".log"; }

}  // namespace

std::vector<SweepPoint> take_points(CaseRequest& request, const SweepRequest& sweep) {
  check_request(sweep);
  const bool on_slurm = sweep.launcher == "slurm";
  SweepAxes axes;
  axes.nodes = counts_of("nodes", sweep.nodes.value_or("1"), 1e5);
  axes.ranks =
      sweep.gpus ? counts_of("gpus", *sweep.gpus) : counts_of("ranks", sweep.ranks.value_or("1"));
  axes.has_gpus = sweep.gpus.has_value();
  axes.simd = simd_targets_of(request.simd, on_slurm);
  for (const Assignment& given : request.overrides) {
    if (given.name == "threads") axes.threads = counts_of("threads", given.texts.at(0));
  }
  std::erase_if(request.overrides, [](const Assignment& given) { return given.name == "threads"; });
  const int most_nodes = std::ranges::max(axes.nodes);
  if (allocated_nodes() > 0 && most_nodes > allocated_nodes()) {
    throw input_error("--nodes {}: this job has only {}", most_nodes,
                      counted(allocated_nodes(), "node"));
  }
  return sweep_points(axes, on_slurm ? 0 : processors_here().usable);
}

std::vector<Launch> plan_launches(const CaseRequest& request, const SweepRequest& sweep,
                                  const std::vector<SweepPoint>& points,
                                  const fs::path& results_file) {
  std::vector<Launch> launches;
  for (const SweepPoint& point : points) {
    const fs::path part = fmt::format("{}.point-{}", results_file.string(), launches.size() + 1);
    const std::vector<std::string> program = run_words(request, point, part);
    std::vector<std::string> command;
    if (sweep.launcher != "slurm") {
      command = launcher_for(point, processors_here());
      command.insert(command.end(), program.begin(), program.end());
    } else if (allocated_nodes() > 0) {
      command = {"sh", "-c", step_command(point, program)};
    } else {
      command =
          batch_command(point, step_command(point, program), log_of(part), sweep.sbatch_options);
    }
    launches.push_back({point, part, std::move(command)});
  }
  return launches;
}

std::string Launch::title() const {
  return fmt::format("{}{}, {}{}", point.nodes > 1 ? counted(point.nodes, "node") + " with " : "",
                     counted(point.ranks, point.has_gpus ? "GPU" : "rank"),
                     point.threads > 0 ? counted(point.threads, "thread") + ", " : "", point.simd);
}

void Launch::check() const {
  if (command[0] == "sbatch") check_batch_command(command);
}

int Launch::run() const {
  const int status =
      command[0] == "sbatch" ? run_batch_command(command, log_of(part)) : run_child(command);
  look_again_in(folder_of(part));
  return status;
}

}  // namespace shakedown
