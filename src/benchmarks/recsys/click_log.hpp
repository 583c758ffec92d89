// Click logs on disk: Criteo's text, or rows of forty 32-bit integers if the name ends in .bin.
// Either may be gzipped.
#pragma once

#include <filesystem>

#include "benchmarks/recsys/example.hpp"

namespace shakedown::recsys {

ExampleReader open_click_log(const std::filesystem::path& path);

struct LogStart {
  std::vector<Example> examples;
  double estimated_total = 0;  // exact if they are all
};
LogStart read_log_start(const std::filesystem::path& path, std::int64_t most);

// As a line of Criteo's text.
void append_line(const Example& example, std::string& text);

}  // namespace shakedown::recsys
