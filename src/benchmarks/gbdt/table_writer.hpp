// `generate gbdt`: the generator's rows as text, label first, that reads back bit for bit.
#pragma once

#include "harness/benchmark.hpp"

namespace shakedown::gbdt {

std::string write_generated_tables(const Settings& settings, const Benchmark::Generation& request);

}  // namespace shakedown::gbdt
