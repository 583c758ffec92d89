// The edges of each feature's bins. They come from a sample chosen by global row number, so they
// are the same however the rows are split over ranks.
#pragma once

#include "benchmarks/gbdt/row_source.hpp"
#include "kernels/gbdt/binned_data.hpp"

namespace shakedown::gbdt {

// All rows, if there are few enough.
std::int64_t sampled_rows(std::int64_t all_rows, std::size_t features);

// XGBoost's rule: every distinct value but the least if that makes at most `bins` bins, and
// otherwise the quantiles. `values` may hold NaNs, and is reordered.
std::vector<float> choose_cuts(std::vector<float>& values, int bins);

std::vector<FeatureBins> find_bins(Communicator& ranks, const RowSource& source, int bins,
                                   int threads);

}  // namespace shakedown::gbdt
