#include "harness/neural/network.hpp"

namespace shakedown::neural {

void Network::take(Site site, Batch batch, StagedBatch& staged) {
  staged.batch = std::move(batch);
  staged.inputs = staged.stage(site.ops, 0, staged.batch.inputs);
  staged.labels = staged.stage(site.ops, 1, staged.batch.labels);
  stage(site, staged);
}

void Network::take_gradients(Site site, std::size_t samples) {
  constexpr std::size_t bucket = 128 << 10;  // values; a smaller exchange is mostly latency
  std::size_t end = dense_.offset(dense_.layers());
  for (std::size_t layer = dense_.layers(); layer-- > 0;) {
    dense_.take_gradient(site.ops, layer, samples);
    complete_gradient(site, layer, samples);
    const std::size_t count = end - dense_.offset(layer);
    if (site.ranks.size() == 1 || (count < bucket && layer > 0)) continue;
    void* values = dense_.gradient_of(layer).data;
    site.ranks.start({Collective::Kind::all_reduce, values, values, count},
                     site.ops.exchange_stream());
    end -= count;
  }
}

void finish_exchanges(Site site) {
  if (site.ranks.size() == 1) return;
  site.ops.workspace().finish();
  site.ranks.finish_started();
}

}  // namespace shakedown::neural
