// The layout of a results file. docs/results.md describes it for readers.
#pragma once

#include <filesystem>

#include "results/results.hpp"

namespace shakedown {

// Replaces the file in one step: a reader, or a kill, sees the old results or the new.
void publish_results(const std::filesystem::path& path, const Results& results);

Results read_results(const std::filesystem::path& path);

}  // namespace shakedown
