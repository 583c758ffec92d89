#include "benchmarks/benchmarks.hpp"

#include "benchmarks/collectives/collectives.hpp"
#include "benchmarks/gbdt/gbdt.hpp"
#include "benchmarks/roofline/roofline.hpp"

namespace shakedown {

std::span<const Benchmark> all_benchmarks() {
  static const std::vector<Benchmark> list{
      gbdt::benchmark(),
      roofline::benchmark(),
      collectives::benchmark(),
  };
  return list;
}

}  // namespace shakedown
