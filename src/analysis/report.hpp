// Results as text for people, and as CSV or JSON for programs. No printer knows a benchmark.
#pragma once

#include <span>
#include <string>

#include "results/results.hpp"

namespace shakedown {

struct ResultsFile {
  std::string path;
  Results results;
};

std::vector<std::string> report_formats();

// With the figures that are derived from the stored ones. An unknown format is text.
std::string render_report(std::vector<ResultsFile> files, const std::string& format);

std::string text_report(const Results& results);

// One row for each case and metric, with the case's parameters.
std::string csv_report(std::span<const ResultsFile> files);
std::string json_report(std::span<const ResultsFile> files);

std::string bandwidth_report(std::span<const ResultsFile> files);

}  // namespace shakedown
