#include <CLI/CLI.hpp>
#include <cstdio>
#include <map>

#include "analysis/report.hpp"
#include "base/text.hpp"
#include "benchmarks/benchmarks.hpp"
#include "cli/commands.hpp"
#include "harness/build_info.hpp"
#include "kernels/simd.hpp"
#include "mpi/job.hpp"

namespace shakedown {
namespace {

// An option that is checked the way a benchmark's parameters are.
template <class Held, class Target>
void add_checked(CLI::App& command, const Parameter& parameter, Target& target) {
  const std::string flag = flag_of(parameter.name);
  const auto store = [parameter, flag, &target](const std::string& text) {
    target = std::get<Held>(parameter.parse(text, flag));
  };
  command.add_option_function<std::string>(flag, store, parameter.help)
      ->type_name(parameter.kind == Parameter::Kind::choice ? parameter.range() : "N");
}

void add_output(CLI::App& command, std::string& output, bool& force, const std::string& help) {
  command.add_option("-o,--output", output, help)->type_name("FILE");
  command.add_flag("--force", force, "overwrite files that exist");
}

// Every benchmark's parameters are accepted here. The cases then decide which of them apply.
void add_case_options(CLI::App& command, CaseRequest& request) {
  command.add_option("what", request.target, "a benchmark, a suite, or a suite's .toml file");
  std::set<std::string> added;
  for (const Benchmark& benchmark : all_benchmarks()) {
    for (const Parameter& parameter : benchmark.parameters) {
      if (!added.insert(parameter.name).second) continue;
      const auto store = [&request, name = parameter.name](const std::vector<std::string>& texts) {
        request.overrides.push_back({name, texts, flag_of(name)});
      };
      const std::string flags =
          flag_of(parameter.name) + (parameter.aliases.empty() ? "" : ',' + parameter.aliases);
      const bool repeats = parameter.kind == Parameter::Kind::input_paths;
      command.add_option_function<std::vector<std::string>>(flags, store)
          ->group("")
          ->expected(1)
          ->allow_extra_args(false)
          ->multi_option_policy(repeats ? CLI::MultiOptionPolicy::TakeAll
                                        : CLI::MultiOptionPolicy::Throw);
    }
  }
  command.footer(
      "Any parameter can be given as --PARAMETER VALUE; `shakedown list BENCHMARK` shows them.");
}

// A batch script names the output first, and its user's own choice then takes the place of that.
void add_resume_option(CLI::App& command, CaseRequest& request) {
  command.get_option("--output")->take_last();
  const auto store = [&request](const std::vector<std::string>& files) {
    request.resume = true;
    for (const std::string& file : files) {
      if (file.empty()) continue;
      if (!std::filesystem::exists(file))
        throw input_error("--resume: there is no file {}", excerpt(file));
      request.output = file;
    }
    if (request.output.empty()) throw input_error("--resume needs the results file to continue");
  };
  command
      .add_option_function<std::vector<std::string>>(
          "--resume", store, "do only the cases missing from this file, or from that of -o")
      ->type_name("[FILE]")
      ->expected(0, 1)
      ->allow_extra_args(false)
      ->take_all();
}

void add_run_options(CLI::App& command, CaseRequest& request) {
  add_case_options(command, request);
  add_output(command, request.output, request.force,
             "the results file; by default a new one in outputs/");
  add_resume_option(command, request);
  add_checked<std::string>(command,
                           Parameter::choice("format", report_formats(), "of the closing table"),
                           request.format);
  command.add_option("--label", request.label, "the system's name in reports; by default the host");
  add_checked<double>(
      command,
      Parameter::real("timeout", "", 0, 1e9,
                      "seconds without progress that end the run; 300 by default, 0 for never"),
      request.timeout_seconds);
}

void add_simd_option(CLI::App& command, CaseRequest& request) {
  std::vector<std::string> targets = known_simd_targets();
  targets.insert(targets.begin(), "auto");
  add_checked<std::string>(command,
                           Parameter::choice("simd", targets, "instruction set of the CPU kernels"),
                           request.simd);
}

void add_machine_options(CLI::App& command, TargetMachine& machine) {
  add_checked<std::int64_t>(command, Parameter::count("nodes", "", 1, 1e6, "nodes of the target"),
                            machine.nodes);
  add_checked<std::int64_t>(
      command, Parameter::count("ranks", "", 1, 1e6, "its ranks, on all nodes together"),
      machine.ranks);
  add_checked<std::int64_t>(
      command, Parameter::bytes("memory", "", 1 << 20, 0x1p50, "memory of each node, such as 256G"),
      machine.node_memory_bytes);
  add_checked<std::int64_t>(
      command,
      Parameter::bytes("gpu_memory", "", 1 << 20, 0x1p50, "GPU memory of each rank, such as 80G"),
      machine.gpu_memory_bytes);
}

void add_sweep_options(CLI::App& command, CaseRequest& request, SweepRequest& sweep) {
  add_checked<std::string>(
      command,
      Parameter::choice("launcher", {"local", "slurm"},
                        "slurm runs each point as a job, or as a step of this one"),
      sweep.launcher);
  command.add_option("--ranks", sweep.ranks, "ranks on each node; --threads takes a list too")
      ->type_name("1,2,4");
  command.add_option("--nodes", sweep.nodes, "nodes, with --launcher slurm")->type_name("1,2,4");
  command.add_option("--gpus", sweep.gpus, "GPUs on each node, with a rank for each")
      ->type_name("1,8");
  command.add_option("--sbatch", sweep.sbatch_options, "an option for sbatch: --sbatch=--time=30")
      ->type_name("OPTION")
      ->allow_extra_args(false);
  command.add_option("--simd", request.simd, "instruction sets")->type_name("avx2,avx512");
  command.add_flag("--dry-run", sweep.dry_run, "print the commands, and run nothing");
}

void add_report_options(CLI::App& command, ReportRequest& request) {
  command.add_option("files", request.files, "results files")->type_name("FILE.h5");
  add_checked<std::string>(command,
                           Parameter::choice("format", report_formats(),
                                             "by default that of the output's extension, or text"),
                           request.format);
  command.add_option("--prices", request.prices, "a price list, or `example` for a made-up one")
      ->type_name("FILE.toml");
  add_output(command, request.output, request.force, "where to write; by default standard output");
}

void add_compare_options(CLI::App& command, CompareRequest& request) {
  command.add_option("files", request.files, "the base, and the new one")->type_name("FILE.h5");
  add_checked<double>(command,
                      Parameter::real("tolerance", "", 0, 0.99,
                                      "the change of speed that is none; 0.05 by default"),
                      request.tolerance);
}

void refuse_leftovers(const CLI::App& app, const CLI::App& command) {
  const std::vector<std::string> leftovers = app.remaining(true);
  if (leftovers.empty()) return;
  const auto flag = std::ranges::find_if(
      leftovers, [](const std::string& word) { return word.starts_with('-'); });
  if (flag != leftovers.end()) {
    std::vector<std::string> known;
    for (const CLI::Option* option : command.get_options()) {
      for (const std::string& name : option->get_lnames()) known.push_back("--" + name);
    }
    const std::string typed = flag->substr(0, flag->find('='));
    throw input_error("unknown flag {}; {}", printable(typed), suggestion(typed, known));
  }
  if (&command != &app) {
    throw input_error("unexpected argument {}; write a list with commas and no spaces",
                      excerpt(leftovers[0]));
  }
  std::vector<std::string> known;
  for (const CLI::App* other : app.get_subcommands({})) known.push_back(other->get_name());
  throw input_error("unknown command {}; {}", excerpt(leftovers[0]),
                    suggestion(leftovers[0], known));
}

}  // namespace

ExitStatus dispatch(const std::vector<std::string>& arguments) {
  CLI::App app("Benchmarks for machine-learning clusters. Start it under mpirun or srun, or alone.",
               "shakedown");
  app.set_version_flag("--version",
                       fmt::format("shakedown {} ({})", build_info().version, build_info().commit));
  app.allow_extras()->require_subcommand(0, 1);

  CaseRequest request;
  request.command_line = shell_line(arguments);
  CLI::App* run = app.add_subcommand("run", "run a benchmark or a suite, and save the results");
  add_run_options(*run, request);
  add_simd_option(*run, request);

  TargetMachine machine;
  CLI::App* plan =
      app.add_subcommand("plan", "show the cases of a run, with their memory and disk");
  add_run_options(*plan, request);
  add_simd_option(*plan, request);
  add_machine_options(*plan, machine);

  SweepRequest swept;
  CLI::App* sweep =
      app.add_subcommand("sweep", "run with several numbers of ranks and threads, or SIMD targets");
  add_run_options(*sweep, request);
  add_sweep_options(*sweep, request, swept);

  CLI::App* generate =
      app.add_subcommand("generate", "write a benchmark's synthetic input to disk");
  add_case_options(*generate, request);
  add_output(*generate, request.output, request.force, "the file or folder to write");

  std::string listed;
  CLI::App* list = app.add_subcommand("list", "show benchmarks and suites, or one of them in full");
  list->add_option("name", listed, "a benchmark, a suite, or a suite's .toml file");

  ReportRequest reported;
  CLI::App* report = app.add_subcommand("report", "show results files, and what follows from them");
  add_report_options(*report, reported);

  CompareRequest compared;
  CLI::App* compare = app.add_subcommand("compare", "exit 1 if a run is worse than an earlier one");
  add_compare_options(*compare, compared);

  try {
    app.parse(std::vector(arguments.rbegin(), arguments.rend() - 1));
  } catch (const CLI::Success& asked) {
    if (!is_first_process()) return ExitStatus::passed;
    app.exit(asked);
    for (const CLI::App* command : {run, plan, sweep, generate}) {
      const CLI::Option* what = command->get_option("what");
      if (!what->empty()) list_command(what->results()[0]);
    }
    return ExitStatus::passed;
  } catch (const CLI::ParseError& error) {
    throw input_error("{}; see --help", error.what());
  }
  const auto chosen = app.get_subcommands();
  refuse_leftovers(app, chosen.empty() ? app : *chosen[0]);
  if (chosen.empty()) throw input_error("no command\n{}", app.help());
  if (*list) return is_first_process() ? list_command(listed) : ExitStatus::passed;
  if (*report) return is_first_process() ? report_command(reported) : ExitStatus::passed;
  if (*compare) return is_first_process() ? compare_command(compared) : ExitStatus::passed;

  if (request.target.empty()) {
    throw input_error("{} needs a benchmark or a suite; `shakedown list` shows them",
                      chosen[0]->get_name());
  }
  if (*run) return run_command(request);
  if (*sweep) return sweep_command(request, swept);
  return *plan ? plan_command(request, machine) : generate_command(request);
}

void print_output(const std::string& text) {
  if (std::fputs(text.c_str(), stdout) < 0 || std::fflush(stdout) != 0) {
    throw run_error("cannot write to standard output: {}", last_system_error());
  }
}

}  // namespace shakedown
