// What benchmarks share in reading the user's data, and in writing generated data.
#pragma once

#include "data/table_layout.hpp"
#include "harness/benchmark.hpp"

namespace shakedown {

Parameter header_parameter();
Parameter decimal_parameter();
TableHints hints_of(const Settings& settings);

// From --scratch-dir.
std::filesystem::path scratch_folder(const Settings& settings);

// Throws unless `generate` may write these files, which share a folder, and has room for them.
void check_generated_paths(const Benchmark::Generation& request,
                           const std::vector<std::filesystem::path>& paths, double bytes);
// The one file that it is to write, so checked.
std::filesystem::path generated_path(const Benchmark::Generation& request, const char* fallback,
                                     double bytes);

// Whole or not at all. Blocks are made on all threads.
void write_in_blocks(const std::filesystem::path& path, const Benchmark::Generation& request,
                     std::int64_t blocks, const std::function<std::string(std::int64_t)>& text_of);

}  // namespace shakedown
