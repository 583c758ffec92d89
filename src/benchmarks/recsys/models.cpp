#include "benchmarks/recsys/models.hpp"

#include <cmath>

#include "benchmarks/recsys/cross_network.hpp"
#include "harness/neural/settings.hpp"

namespace shakedown::recsys {
namespace {

constexpr std::size_t cached_rows = 128;

struct Building {
  neural::Arena& arena;
  const Settings& settings;
  const std::vector<KeyMap>& maps;
  int ranks;
  std::size_t batch = neural::local_batch(settings, ranks);
  std::size_t dim = static_cast<std::size_t>(settings.count("dim"));
  bool has_moments = settings.text("optimiser") == "adam";

  [[nodiscard]] EmbeddingTable table(std::size_t index, std::size_t width, float bound) const {
    using Rule = EmbeddingTable::Rule;
    const bool is_global = settings.text("embedding_update") == "global";
    const Rule rule = !has_moments ? Rule::descend
                      : is_global  ? Rule::global_adam
                                   : Rule::local_adam;
    return {arena, {maps[index], index, width, rule, bound}, ranks};
  }

  [[nodiscard]] Tower::Plan top(std::size_t wanted_inputs) const {
    Tower::Plan plan{"top", widths_of(settings), wanted_inputs};
    plan.widths.push_back(1);
    plan.dropout = static_cast<float>(settings.real("dropout"));
    return plan;
  }
};

nn::Loss loss_of(const Slice& slice, const neural::Turn& turn, const Tower& top) {
  return {nn::Loss::Kind::logistic, slice.of(top.out()),          turn.staged.labels + slice.first,
          turn.gradient_scale,      slice.of(top.out_gradient()), slice.of(turn.scores)};
}

void load_counts(const Slice& slice, const neural::Turn& turn, Matrix to) {
  slice.lane.apply(nn::Convert{slice.of(Matrix::of(turn.staged.inputs, dense_count)), slice.of(to)},
                   slice.count, dense_count);
}

// Each embedding is read, and its gradient written and read.
double embedding_bytes(std::size_t dim) {
  return static_cast<double>(3 * slot_count * dim * sizeof(float));
}

// Wide & Deep and Deep & Cross: a tower on the embeddings and counts, and a second part whose
// logits are added to its own.
class DeepModel final : public ClickModel {
 public:
  explicit DeepModel(const Building& with)
      : embedded_(slot_count * with.dim),
        features_(with.arena, with.batch, embedded_ + dense_count) {
    constexpr float bound = 0.05F;
    constexpr float gain = 1 / 0.8796F;  // HugeCTR's, which is meant for a truncated normal
    tables_.push_back(with.table(0, with.dim, bound));
    Tower::Plan plan = with.top(embedded_);
    plan.weight_gain = gain;
    if (with.maps.size() > 1) {
      tables_.push_back(with.table(1, 1, bound));
      extra_count_ = with.maps[1].slots().size();
    } else {
      const auto fan = static_cast<float>(plan.widths.rbegin()[1] + features_.count + 1);
      cross_.emplace(with.arena, dense_, with.batch, features_, embedded_,
                     static_cast<std::size_t>(with.settings.count("cross_layers")),
                     neural::Tensor::Start{gain * std::sqrt(2 / fan), true});
    }
    extras_ = with.arena.gapless(with.batch, extra_count_);
    extra_gradients_ = with.arena.gapless(with.batch, extra_count_);
    top_.emplace(with.arena, dense_, with.batch, features_, plan);
    dense_.allocate(with.arena, with.has_moments);
  }

  [[nodiscard]] Cost cost() const override {
    return {top_->operations() + (cross_ ? cross_->operations() : 0),
            top_->memory_bytes() + embedding_bytes(embedded_ / slot_count)};
  }

  void run(Site site, const neural::Turn& turn) override {
    const nn::Embedded deep = tables_[0].fetch(site, turn.staged);
    const nn::Embedded wide = cross_ ? nn::Embedded{} : tables_[1].fetch(site, turn.staged);
    if (cross_) cross_->prepare(site.ops);
    finish_exchanges(site);
    site.ops.in_slices(turn.staged.batch.rows(), cached_rows,
                       [&](nn::Lane& lane, std::size_t first, std::size_t count) {
                         run_slice({lane, first, count}, turn, deep, wide);
                       });
    if (!turn.trains) return;
    tables_[0].return_gradient(site, turn.staged, top_->in_gradient());
    if (!cross_) tables_[1].return_gradient(site, turn.staged, extra_gradients_);
  }

  void complete_gradient(Site site, std::size_t layer, std::size_t samples) override {
    if (cross_ && layer == cross_->layer()) cross_->complete_gradient(site.ops, samples);
  }

 private:
  void run_slice(const Slice& slice, const neural::Turn& turn, const nn::Embedded& deep,
                 const nn::Embedded& wide) const {
    slice.lane.apply(nn::Concatenate{deep.from(slice.first), slice.of(features_.values)},
                     slice.count * slot_count, deep.width);
    load_counts(slice, turn, features_.values.from(0, embedded_));
    if (cross_) {
      cross_->forward(slice, extras_);
    } else {
      slice.lane.apply(
          nn::Gather{wide.vectors, wide.from(slice.first).places, slice.of(extras_).with_stride(1)},
          slice.count * extra_count_, 1);
    }
    top_->forward(slice, turn);
    nn::Loss loss = loss_of(slice, turn, *top_);
    loss.extra_count = extra_count_;
    loss.extras = slice.of(extras_);
    loss.extra_gradients = slice.of(extra_gradients_);
    slice.lane.apply(loss, slice.count, 1);
    if (!turn.trains) return;
    top_->backward(slice);
    if (cross_) cross_->backward(slice, extra_gradients_, top_->in_gradient());
  }

  std::size_t embedded_;
  Features features_;
  std::optional<CrossNetwork> cross_;
  std::optional<Tower> top_;
  std::size_t extra_count_ = 1;
  Matrix extras_;
  Matrix extra_gradients_;
};

class Dlrm final : public ClickModel {
 public:
  explicit Dlrm(const Building& with)
      : dim_(with.dim),
        counts_(with.arena, with.batch, dense_count),
        features_(with.arena, with.batch, dim_ + pairs),
        bottom_(with.arena, dense_, with.batch, counts_,
                {"bottom", {512, 256, dim_}, 0, features_.values}),
        top_(with.arena, dense_, with.batch, features_, with.top(features_.count)),
        embedding_gradient_(with.arena.floats(with.batch, slot_count * dim_)) {
    tables_.push_back(with.table(0, dim_, 0));
    dense_.allocate(with.arena, with.has_moments);
  }

  [[nodiscard]] Cost cost() const override {
    return {bottom_.operations() + top_.operations() + static_cast<double>(6 * pairs * dim_),
            bottom_.memory_bytes() + top_.memory_bytes() + embedding_bytes(dim_)};
  }

  // The bottom tower needs no embeddings, so both exchanges run beside it.
  void run(Site site, const neural::Turn& turn) override {
    const auto on_slices = [&](const auto& work) {
      site.ops.in_slices(turn.staged.batch.rows(), cached_rows,
                         [&](nn::Lane& lane, std::size_t first, std::size_t count) {
                           work(Slice{lane, first, count});
                         });
    };
    const nn::Embedded embedded = tables_[0].fetch(site, turn.staged);
    on_slices([&](const Slice& slice) {
      load_counts(slice, turn, counts_.values);
      bottom_.forward(slice, turn);
    });
    finish_exchanges(site);
    on_slices([&](const Slice& slice) { run_top(slice, turn, embedded); });
    if (!turn.trains) return;
    tables_[0].return_gradient(site, turn.staged, embedding_gradient_);
    on_slices([&](const Slice& slice) { bottom_.backward(slice); });
  }

 private:
  static constexpr std::size_t pairs = (slot_count + 1) * slot_count / 2;

  void run_top(const Slice& slice, const neural::Turn& turn, const nn::Embedded& embedded) const {
    const nn::Interaction mix{embedded.from(slice.first), slice.of(features_.values),
                              slice.of(top_.in_gradient()), slice.of(embedding_gradient_),
                              slice.of(bottom_.out_gradient())};
    slice.lane.interact(mix, slice.count);
    top_.forward(slice, turn);
    slice.lane.apply(loss_of(slice, turn, top_), slice.count, 1);
    if (!turn.trains) return;
    top_.backward(slice);
    slice.lane.interact_back(mix, slice.count);
  }

  std::size_t dim_;
  Features counts_;
  Features features_;
  Tower bottom_;
  Tower top_;
  Matrix embedding_gradient_;
};

}  // namespace

void ClickModel::restart(Site site, std::uint64_t seed) {
  for (EmbeddingTable& table : tables_) table.restart(site, seed);
}

void ClickModel::stage(Site site, const StagedBatch& staged) {
  for (EmbeddingTable& table : tables_) table.stage(site, staged);
}

void ClickModel::update(Site site, const StagedBatch& staged, const nn::Update& update) {
  for (EmbeddingTable& table : tables_) table.update(site, staged, update);
}

std::vector<std::size_t> widths_of(const Settings& settings) {
  if (!settings.has("layers")) return {1024, 1024, 512, 256};
  std::vector<std::size_t> widths(static_cast<std::size_t>(settings.count("layers")),
                                  static_cast<std::size_t>(settings.count("hidden")));
  return widths;
}

std::unique_ptr<ClickModel> make_model(neural::Arena& arena, const Settings& settings,
                                       const std::vector<KeyMap>& maps, int ranks) {
  const Building with{arena, settings, maps, ranks};
  if (settings.text("model") == "dlrm") return std::make_unique<Dlrm>(with);
  return std::make_unique<DeepModel>(with);
}

}  // namespace shakedown::recsys
