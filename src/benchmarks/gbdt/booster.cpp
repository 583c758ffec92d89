#include "benchmarks/gbdt/booster.hpp"

#include <algorithm>
#include <cmath>

namespace shakedown::gbdt {

GrownTree Booster::add_tree(std::uint32_t round) {
  ranks_.all_reduce(ops_.bound_gradients(), Combine::max);
  ops_.start_tree(round);
  grow({});
  return ops_.finish_tree();
}

// Level by level while a level fits in one batch, and depth first over batches after that.
void Booster::grow(Batch batch) {
  ranks_.all_reduce(ops_.build_histograms(batch), Combine::sum);
  ops_.choose_splits(batch);
  if (batch.level + 1 == depth_ || !ops_.may_have_splits(batch)) return;
  ranks_.all_reduce(ops_.partition(batch), Combine::sum);

  const std::size_t parents = std::min(batch.count, batch_nodes_ / 2);
  for (std::size_t first = batch.first; first < batch.first + batch.count; first += parents) {
    if (ops_.may_have_splits({batch.level, first, parents})) {
      grow({batch.level + 1, 2 * first + 1, 2 * parents});
    }
  }
}

double Booster::mean_loss(Part part, std::int64_t all_rows) {
  ranks_.all_reduce(ops_.bound_losses(part), Combine::max);
  ranks_.all_reduce(ops_.sum_losses(part), Combine::sum);
  const auto [bound, sum] = ops_.loss_totals();
  if (!bound_is_finite(bound)) return NAN;
  return static_cast<double>(sum) / summation_scale(bound, all_rows) /
         static_cast<double>(all_rows);
}

}  // namespace shakedown::gbdt
