// What a back end does for boosted trees. Every operation takes a whole batch of nodes or rows and
// keeps its results in the back end's memory, so a device need not wait for the host inside a tree.
// Where an operation returns SharedValues, the caller combines them over ranks before the next one.
#pragma once

#include <span>
#include <vector>

#include "kernels/gbdt/binned_data.hpp"
#include "kernels/gbdt/math.hpp"
#include "kernels/shared_values.hpp"

namespace shakedown::gbdt {

// Consecutive places on one level of the tree. Some of them may hold no node.
struct Batch {
  int level = 0;
  std::size_t first = 0;  // in heap order
  std::size_t count = 1;
};

// How much of a tree's histograms is kept at once. It bounds memory and never changes the model.
struct Batching {
  std::size_t nodes = 2;  // in a batch: a power of two
  // The top levels keep their histograms, so that a child's can be its parent's less its sibling's.
  int kept_levels = 0;

  [[nodiscard]] SHAKEDOWN_PORTABLE bool subtracts(int level) const {
    return level > 0 && level <= kept_levels;
  }

  // Places in the store of kept histograms before those of `level`.
  [[nodiscard]] SHAKEDOWN_PORTABLE std::size_t kept_before(int level) const {
    std::size_t places = 0;
    for (int above = 0; above < level; ++above) places += smaller(std::size_t{1} << above, nodes);
    return places;
  }

  // The place of the node at heap index `node`. Batches are grown depth first, so a batch's
  // children are finished before another batch takes its places.
  [[nodiscard]] SHAKEDOWN_PORTABLE std::size_t kept_place(int level, std::size_t node) const {
    return kept_before(level) + (node + 1 - (std::size_t{1} << level)) % nodes;
  }

  // The most histograms that one batch builds from rows.
  [[nodiscard]] std::size_t most_built(int depth) const {
    const std::size_t widest = smaller(std::size_t{1} << (depth - 1), nodes);
    return kept_levels == depth - 1 ? divide_up<std::size_t>(widest, 2) : widest;
  }

  // A histogram has a gradient and a Hessian sum of 8 bytes for each code of each feature.
  [[nodiscard]] std::size_t bytes(int depth, std::size_t codes) const {
    return (kept_before(kept_levels) + most_built(depth)) * codes * 16;
  }
};

// The largest batches, up to `preferred_nodes`, within `budget` bytes. Past that, deep levels give
// up subtraction. The least it can do is two histograms.
inline Batching batching_within(std::size_t budget, int depth, std::size_t codes,
                                std::size_t preferred_nodes) {
  Batching batching{preferred_nodes, depth - 1};
  while (batching.nodes > 2 && batching.bytes(depth, codes) > budget) batching.nodes /= 2;
  while (batching.kept_levels > 0 && batching.bytes(depth, codes) > budget) --batching.kept_levels;
  return batching;
}

// One round's tree, on the host.
struct GrownTree {
  std::span<const Node> nodes;
  // In every histogram, each feature added up to its node's totals.
  bool sums_agree = true;
  // Of all ranks together, over all nodes: rows added to a histogram, and rows moved to a child.
  std::int64_t summed_rows = 0;
  std::int64_t moved_rows = 0;
};

class Ops {
 public:
  Ops() = default;
  Ops(const Ops&) = delete;
  Ops& operator=(const Ops&) = delete;
  virtual ~Ops() = default;

  // Gives every row the same margin.
  virtual void reset(float margin) = 0;

  // The bounds of the gradients and of the Hessians. Take the maximum.
  virtual SharedValues bound_gradients() = 0;
  // Rounds the gradients and puts every row in the root.
  virtual void start_tree(std::uint32_t round) = 0;
  // The histograms of the batch that have to be built from rows. Take the sum.
  virtual SharedValues build_histograms(Batch batch) = 0;
  // Settles each node of the batch as a split or a leaf.
  virtual void choose_splits(Batch batch) = 0;
  // False only if no node of the batch was split. All ranks give the same answer.
  virtual bool may_have_splits(Batch batch) = 0;
  // Moves rows to the children of the batch, and counts those on the left. Take the sum.
  virtual SharedValues partition(Batch batch) = 0;
  // Adds the tree to the margins of the training and test rows.
  virtual GrownTree finish_tree() = 0;

  // The bound of the rows' losses. Take the maximum.
  virtual SharedValues bound_losses(Part part) = 0;
  // Their sum, in units of 1 / summation_scale. Take the sum.
  virtual SharedValues sum_losses(Part part) = 0;
  struct LossTotals {
    std::int64_t bound;
    std::int64_t sum;
  };
  virtual LossTotals loss_totals() = 0;

  virtual std::span<const float> margins(Part part) = 0;
};

}  // namespace shakedown::gbdt
