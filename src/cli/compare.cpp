#include "analysis/compare/comparison.hpp"
#include "cli/commands.hpp"
#include "results/results_file.hpp"

namespace shakedown {

ExitStatus compare_command(const CompareRequest& request) {
  if (request.files.size() != 2)
    throw input_error("compare needs two results files: the base, and then the new one");
  const auto read = [&](std::size_t i) {
    return ResultsFile{request.files[i], read_results_without_samples(request.files[i])};
  };
  const Comparison comparison = compare_runs(read(0), read(1), request.tolerance);
  print_output(comparison.text);
  return comparison.has_regression ? ExitStatus::check_failed : ExitStatus::passed;
}

}  // namespace shakedown
