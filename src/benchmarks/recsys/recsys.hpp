// Click-through models: Wide & Deep, Deep & Cross and DLRM. Dense layers are on every rank, and
// each row of the embedding tables is on one. Work is counted in samples.
#pragma once

#include "harness/benchmark.hpp"

namespace shakedown::recsys {

Benchmark benchmark();

}  // namespace shakedown::recsys
