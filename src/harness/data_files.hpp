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

// The file that `generate` is to write, once it is known to be allowed and to have room.
std::filesystem::path generated_path(const Settings& settings, const Benchmark::Generation& request,
                                     const char* fallback, double bytes);

// Whole or not at all. Blocks are made on all threads.
void write_in_blocks(const std::filesystem::path& path, const Benchmark::Generation& request,
                     std::int64_t blocks, const std::function<std::string(std::int64_t)>& text_of);

}  // namespace shakedown
