#include "analysis/report.hpp"

#include "analysis/ceilings.hpp"
#include "analysis/formats/formats.hpp"
#include "analysis/sections/sections.hpp"
#include "base/text.hpp"

namespace shakedown {
namespace {

std::string tables_of_runs(const std::vector<ResultsFile>& files) {
  std::vector<std::string> texts;
  texts.reserve(files.size());
  for (const auto& [path, results] : files) {
    texts.push_back((files.size() > 1 ? printable(path) + ":\n" : "") + text_report(results));
  }
  return join(texts, "\n");
}

}  // namespace

std::vector<std::string> report_formats() {
  return {"text", "csv", "json", "html", "mllog", "nccl-tests"};
}

std::string render_report(std::vector<ResultsFile> files, const std::string& format,
                          PriceList prices) {
  const Runs runs(std::move(files));
  if (format == "nccl-tests") return bandwidth_report(runs.files);
  if (format == "mllog") return mllog_report(runs.entries);
  add_shares_of_ceilings(runs.entries);
  const bool is_text = format != "csv" && format != "json" && format != "html";
  // Before the study adds its figures, which have tables of their own.
  const std::string tables = is_text ? tables_of_runs(runs.files) : "";
  const Study study(runs, std::move(prices));
  if (format == "csv") return csv_report(runs.files);
  if (format == "json") return json_report(runs.files);
  if (format == "html") return html_page(document_of(study, true));
  return tables + document_as_text(document_of(study, false));
}

}  // namespace shakedown
