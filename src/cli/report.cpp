#include "analysis/report.hpp"

#include "base/output_file.hpp"
#include "base/text.hpp"
#include "cli/commands.hpp"
#include "results/results_file.hpp"

namespace shakedown {
namespace {

std::string render(const std::vector<ResultsFile>& files, const std::string& format) {
  if (format == "csv") return csv_report(files);
  if (format == "json") return json_report(files);
  std::vector<std::string> texts;
  texts.reserve(files.size());
  for (const auto& [path, results] : files) {
    texts.push_back((files.size() > 1 ? printable(path) + ":\n" : "") + text_report(results));
  }
  return join(texts, "\n");
}

}  // namespace

ExitStatus report_command(const ReportRequest& request) {
  if (request.files.empty()) throw input_error("report needs a results file");
  const std::filesystem::path output = request.output;
  if (!output.empty()) {
    check_output_path(output, request.force, {request.files.begin(), request.files.end()});
  }
  std::vector<ResultsFile> files;
  files.reserve(request.files.size());
  for (const std::string& path : request.files) files.push_back({path, read_results(path)});

  const std::string by_extension =
      output.has_extension() ? lower_case(output.extension().string().substr(1)) : "";
  const std::string text = render(files, request.format.empty() ? by_extension : request.format);
  if (output.empty()) {
    print_output(text);
  } else {
    publish_file(output, text);
  }
  return ExitStatus::passed;
}

}  // namespace shakedown
