#include "benchmarks/benchmarks.hpp"

#include "benchmarks/checkpoint/checkpoint.hpp"
#include "benchmarks/collectives/collectives.hpp"
#include "benchmarks/gbdt/gbdt.hpp"
#include "benchmarks/health/health.hpp"
#include "benchmarks/lstm/lstm.hpp"
#include "benchmarks/recsys/recsys.hpp"
#include "benchmarks/roofline/roofline.hpp"
#include "benchmarks/storage/storage.hpp"
#include "benchmarks/word2vec/word2vec.hpp"

namespace shakedown {

std::span<const Benchmark> all_benchmarks() {
  static const std::vector<Benchmark> list{
      gbdt::benchmark(),    word2vec::benchmark(),   lstm::benchmark(),
      recsys::benchmark(),  roofline::benchmark(),   collectives::benchmark(),
      storage::benchmark(), checkpoint::benchmark(), health::benchmark(),
  };
  return list;
}

}  // namespace shakedown
