#include "analysis/report.hpp"

#include "analysis/ceilings.hpp"
#include "base/text.hpp"

namespace shakedown {

std::vector<std::string> report_formats() { return {"text", "csv", "json", "nccl-tests"}; }

std::string render_report(std::vector<ResultsFile> files, const std::string& format) {
  for (ResultsFile& file : files) add_shares_of_ceilings(file.results);
  if (format == "csv") return csv_report(files);
  if (format == "json") return json_report(files);
  if (format == "nccl-tests") return bandwidth_report(files);
  std::vector<std::string> texts;
  texts.reserve(files.size());
  for (const auto& [path, results] : files) {
    texts.push_back((files.size() > 1 ? printable(path) + ":\n" : "") + text_report(results));
  }
  return join(texts, "\n");
}

}  // namespace shakedown
