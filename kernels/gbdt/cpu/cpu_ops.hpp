// The CPU back end of boosted trees.
#pragma once

#include <memory>

#include "kernels/gbdt/binned_data.hpp"
#include "kernels/gbdt/ops.hpp"

namespace shakedown::gbdt {

// `data` has to outlive the result.
std::unique_ptr<Ops> make_cpu_ops(const BinnedData& data, const Rules& rules, Batching batching,
                                  int threads);

// Enough nodes to occupy the threads, and few enough for their histograms to stay in the cache.
std::size_t cpu_batch_nodes(int threads);

// What make_cpu_ops allocates, on top of the binned data.
std::size_t cpu_ops_bytes(const DataShape& shape, int depth, Batching batching, int threads);

}  // namespace shakedown::gbdt
