// The ways to write results down. None of them knows a benchmark by name.
#pragma once

#include <span>

#include "analysis/document.hpp"
#include "analysis/runs.hpp"

namespace shakedown {

// One run's own figures.
std::string text_report(const Results& results);

// One row for each case and metric, with the case's parameters.
std::string csv_report(std::span<const ResultsFile> files);
std::string json_report(std::span<const ResultsFile> files);

std::string bandwidth_report(std::span<const ResultsFile> files);
std::string mllog_report(const Entries& entries);

// Its tables, and then its findings, which a terminal leaves in sight.
std::string document_as_text(const Document& document);
// One file, with no script and nothing to fetch.
std::string html_page(const Document& document);

std::string json_text(const Value& value);

// `lead` and then the words, in lines that fit a terminal.
std::string wrapped(const std::string& lead, const std::vector<std::string>& words);

}  // namespace shakedown
