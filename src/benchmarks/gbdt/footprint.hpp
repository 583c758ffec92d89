// The memory and disk that a training takes.
#pragma once

#include "harness/benchmark.hpp"
#include "kernels/gbdt/ops.hpp"

namespace shakedown::gbdt {

// Row numbers within a rank have 32 bits.
constexpr std::size_t most_rows_of_a_rank = 0xFFFFFFFF;

struct RankLoad {
  DataShape shape;
  std::int64_t all_rows;
  std::size_t raw_bytes;  // of a file's rows, held until they are binned
};

// With no rows.
DataShape shape_of(const std::vector<FeatureBins>& features);

// `threads` is the most of any rank, since all must use the same batches.
Batching batching_of(const Settings& settings, const DataShape& shape, int threads);

double peak_bytes(const Settings& settings, const RankLoad& load, Team team);

Footprint footprint_of(const Settings& settings, Team team);

}  // namespace shakedown::gbdt
