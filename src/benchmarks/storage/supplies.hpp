// The two ways in which batches reach the accelerators.
#pragma once

#include "benchmarks/storage/steps.hpp"

namespace shakedown::storage {

// The first `feeders` ranks read and the others simulate. With none, every rank does both.
struct Topology {
  int ranks;
  int feeders;

  [[nodiscard]] Share read_by(int rank, std::int64_t accelerators) const {
    if (feeders == 0) return share_of(accelerators, rank, ranks);
    return rank < feeders ? share_of(accelerators, rank, feeders) : Share{};
  }
  [[nodiscard]] Share simulated_by(int rank, std::int64_t accelerators) const {
    return rank < feeders ? Share{} : share_of(accelerators, rank - feeders, ranks - feeders);
  }
};

// With Io::none every batch is there at once.
std::unique_ptr<Supply> make_own_supply(Communicator& ranks, const Load& load, Topology topology,
                                        int threads);
// Both are collective.
std::unique_ptr<Supply> make_fed_supply(Communicator& ranks, const Load& load, Topology topology,
                                        int threads);

}  // namespace shakedown::storage
