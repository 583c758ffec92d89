#include "benchmarks/benchmarks.hpp"

#include "benchmarks/checkpoint/checkpoint.hpp"
#include "benchmarks/collectives/collectives.hpp"
#include "benchmarks/gbdt/gbdt.hpp"
#include "benchmarks/roofline/roofline.hpp"
#include "benchmarks/storage/storage.hpp"
#include "benchmarks/word2vec/word2vec.hpp"

namespace shakedown {

std::span<const Benchmark> all_benchmarks() {
  static const std::vector<Benchmark> list{
      gbdt::benchmark(),        word2vec::benchmark(), roofline::benchmark(),
      collectives::benchmark(), storage::benchmark(),  checkpoint::benchmark(),
  };
  return list;
}

}  // namespace shakedown
