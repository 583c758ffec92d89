// Writes a data set, on all ranks.
#pragma once

#include "benchmarks/storage/data_set.hpp"

namespace shakedown::storage {

// A file takes its name only when it is whole, so this goes on from wherever an earlier run
// stopped.
void generate_data_set(const DataSet& data, Communicator& ranks, int threads, Progress& progress);

// Of disk. For a data set that is partly there, it is estimated from some of the files.
double missing_bytes(const DataSet& data);
std::int64_t generation_memory_bytes(int threads);

}  // namespace shakedown::storage
