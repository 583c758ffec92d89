// From a suite and the command line to the list of cases.
#pragma once

#include <span>

#include "harness/benchmark.hpp"
#include "harness/suite.hpp"

namespace shakedown {

struct Case {
  std::int64_t index = 0;
  const Benchmark* benchmark = nullptr;
  Settings settings;

  // The benchmark, and the parameters that were given: "gbdt rows=1M depth=6".
  [[nodiscard]] std::string title() const;
  [[nodiscard]] std::vector<std::filesystem::path> paths(Parameter::Kind kind) const;
};

const Benchmark& find_benchmark(std::span<const Benchmark> benchmarks, const std::string& name,
                                const std::string& place);

// A benchmark's name, a built-in suite's, or a TOML file.
Suite find_suite(std::span<const Benchmark> benchmarks, const std::string& target);

// One case for each combination of listed values. `overrides` win over the suite's own values.
std::vector<Case> expand_cases(std::span<const Benchmark> benchmarks, const Suite& suite,
                               const std::vector<Assignment>& overrides);

}  // namespace shakedown
