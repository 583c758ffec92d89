#include "analysis/runs.hpp"

#include <fmt/format.h>

#include <filesystem>
#include <set>

namespace shakedown {
namespace {

bool lacks_cases(const Results& results) {
  return std::to_string(results.cases.size()) != text_of(results.run, "planned_cases");
}

}  // namespace

Runs::Runs(std::vector<ResultsFile> given) : files(std::move(given)) {
  std::set<std::filesystem::path> paths;
  for (ResultsFile& file : files) {
    // A file that is named twice is not its own rival.
    if (!paths.insert(std::filesystem::weakly_canonical(file.path)).second) continue;
    const std::string label = text_of(file.results.run, "label");
    const auto system = static_cast<std::size_t>(std::ranges::find(labels, label) - labels.begin());
    if (system == labels.size()) labels.push_back(label);
    for (CaseResult& result : file.results.cases) {
      held_.push_back({&file, &result, label, system});
      entries.push_back(&held_.back());
    }
  }
}

std::string status_in_words(const Results& results) {
  std::string status = text_of(results.run, "status");
  if (status == "running") status = "unfinished (killed, or still running)";
  if (lacks_cases(results)) {
    status += fmt::format(", {} of {} cases", results.cases.size(),
                          text_of(results.run, "planned_cases"));
  }
  return status;
}

bool is_unfinished(const Results& results) {
  const std::string status = text_of(results.run, "status");
  return status == "running" || status == "interrupted" || lacks_cases(results);
}

std::vector<std::string> values_over_ranks(const Results& results, std::string_view column) {
  std::set<std::string> seen{""};
  std::vector<std::string> values;
  for (const Attributes& rank : results.ranks) {
    if (seen.insert(text_of(rank, column)).second) values.push_back(text_of(rank, column));
  }
  return values;
}

}  // namespace shakedown
