#include <algorithm>

#include "base/text.hpp"
#include "benchmarks/benchmarks.hpp"
#include "cli/commands.hpp"
#include "harness/profile.hpp"
#include "kernels/simd.hpp"

namespace shakedown {
namespace {

using Table = std::vector<std::vector<std::string>>;

std::string overview() {
  Table benchmarks;
  for (const Benchmark& benchmark : all_benchmarks()) {
    benchmarks.push_back({benchmark.name, benchmark.summary});
  }
  Table suites;
  for (const Suite& suite : built_in_suites()) suites.push_back({suite.name, suite.description});
  Table profiles;
  for (const Profile& profile : built_in_profiles("storage")) {
    profiles.push_back({profile.name, profile.description, join(profile.accelerator_names(), " ")});
  }
  Table presets;
  for (const Profile& preset : built_in_profiles("lstm"))
    presets.push_back({preset.name, preset.description});
  return fmt::format(
      "Benchmarks:\n{}\nSuites:\n{}\nPresets of lstm:\n{}\nStorage workloads, and their "
      "accelerators:\n{}\nSIMD targets "
      "of this CPU: {}\n\n"
      "`shakedown list NAME` shows a benchmark's parameters or a suite's cases.\n",
      format_table(benchmarks), format_table(suites), format_table(presets), format_table(profiles),
      join(available_simd_targets(), " "));
}

std::string parameters_of(const Benchmark& benchmark) {
  Table table{{"parameter", "default", "values", ""}};
  for (const Parameter& parameter : benchmark.parameters) {
    table.push_back({flag_of(parameter.name) +
                         (parameter.aliases.empty() ? "" : ", " + split(parameter.aliases, ',')[0]),
                     parameter.fallback, parameter.range(), parameter.help});
  }
  return fmt::format("{}: {}\n\n{}\nA list such as 2,6,12 makes one case for each value.\n",
                     benchmark.name, benchmark.summary, format_table(table));
}

std::string cases_of(const Suite& suite) {
  Table table;
  for (const Case& one : expand_cases(all_benchmarks(), suite, {})) {
    table.push_back({std::to_string(one.index), one.title()});
  }
  return printable(suite.name + ": " + suite.description) + "\n\n" + format_table(table);
}

}  // namespace

ExitStatus list_command(const std::string& name) {
  const auto benchmark = std::ranges::find(all_benchmarks(), name, &Benchmark::name);
  if (name.empty()) {
    print_output(overview());
  } else if (benchmark != all_benchmarks().end()) {
    print_output(parameters_of(*benchmark));
  } else {
    print_output(cases_of(find_suite(all_benchmarks(), name)));
  }
  return ExitStatus::passed;
}

}  // namespace shakedown
