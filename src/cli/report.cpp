#include "analysis/report.hpp"

#include "base/output_file.hpp"
#include "base/text.hpp"
#include "cli/commands.hpp"
#include "results/results_file.hpp"

namespace shakedown {

ExitStatus report_command(const ReportRequest& request) {
  if (request.files.empty()) throw input_error("report needs a results file");
  const std::filesystem::path output = request.output;
  if (!output.empty()) {
    std::vector<std::filesystem::path> inputs(request.files.begin(), request.files.end());
    inputs.emplace_back(request.prices);
    check_output_path(output, request.force, inputs);
  }
  PriceList prices = request.prices.empty() ? PriceList{} : read_prices(request.prices);
  std::vector<ResultsFile> files;
  files.reserve(request.files.size());
  for (const std::string& path : request.files)
    files.push_back({path, read_results_without_samples(path)});

  const std::string by_extension =
      output.has_extension() ? lower_case(output.extension().string().substr(1)) : "";
  const std::string text = render_report(
      std::move(files), request.format.empty() ? by_extension : request.format, std::move(prices));
  if (output.empty()) {
    print_output(text);
  } else {
    publish_file(output, text);
  }
  return ExitStatus::passed;
}

}  // namespace shakedown
