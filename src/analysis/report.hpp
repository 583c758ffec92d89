// Results as text or a page for people, and as rows or logs for programs.
#pragma once

#include "analysis/prices.hpp"
#include "analysis/runs.hpp"

namespace shakedown {

std::vector<std::string> report_formats();

// With the figures that are derived from the stored ones. An unknown format is text.
std::string render_report(std::vector<ResultsFile> files, const std::string& format,
                          PriceList prices = {});

}  // namespace shakedown
