#include "benchmarks/benchmarks.hpp"

#include "benchmarks/gbdt/gbdt.hpp"

namespace shakedown {

std::span<const Benchmark> all_benchmarks() {
  static const std::vector<Benchmark> list{
      gbdt::benchmark(),
  };
  return list;
}

}  // namespace shakedown
