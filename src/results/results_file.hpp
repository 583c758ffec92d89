// The layout of a results file. docs/results.md describes it for readers.
#pragma once

#include <filesystem>

#include "results/results.hpp"

namespace shakedown {

// Replaces the file in one step: a reader, or a kill, sees the old results or the new.
void publish_results(const std::filesystem::path& path, const Results& results);

Results read_results(const std::filesystem::path& path);

// Samples are most of a file, and a report needs those of only a few cases.
Results read_results_without_samples(const std::filesystem::path& path);
void read_samples(const std::filesystem::path& path, CaseResult& result);

}  // namespace shakedown
