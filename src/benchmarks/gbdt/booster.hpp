// The control flow and communication of boosting, written once for every back end.
#pragma once

#include "kernels/gbdt/ops.hpp"
#include "mpi/communicator.hpp"

namespace shakedown::gbdt {

class Booster {
 public:
  Booster(Ops& ops, Communicator& ranks, int depth, std::size_t batch_nodes)
      : ops_(ops), ranks_(ranks), depth_(depth), batch_nodes_(batch_nodes) {}

  // Grows a tree and adds it to the margins.
  GrownTree add_tree(std::uint32_t round);

  // Exactly the same on any number of ranks, so that --stop-at is too. NaN after an overflow.
  double mean_loss(Part part, std::int64_t all_rows);

 private:
  void grow(Batch batch);

  Ops& ops_;
  Communicator& ranks_;
  int depth_;
  std::size_t batch_nodes_;
};

}  // namespace shakedown::gbdt
