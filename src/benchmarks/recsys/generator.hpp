// Examples with skewed keys and a planted signal: each key and each count adds to the log-odds of
// a click. Those are known, and so is the best AUC that any model can reach.
#pragma once

#include "benchmarks/recsys/key_map.hpp"
#include "harness/benchmark.hpp"

namespace shakedown::recsys {

// Without end. Different `streams` have different examples and the same signal.
ExampleReader generate_examples(const Settings& settings, std::uint64_t stream);

std::string write_click_log(const Settings& settings, const Benchmark::Generation& request);

}  // namespace shakedown::recsys
