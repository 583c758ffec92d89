#include <algorithm>
#include <array>

#include "kernels/device/buffer.hpp"
#include "kernels/gbdt/cuda/cuda_ops.hpp"
#include "kernels/gbdt/cuda/histograms.cuh"
#include "kernels/gbdt/cuda/rows.cuh"
#include "kernels/gbdt/cuda/splits.cuh"

namespace shakedown::gbdt {
namespace cuda {
namespace {

// Above this level, queueing a batch that turns out to be empty costs less than waiting to learn
// so.
constexpr int first_inspected_level = 8;

std::vector<FeatureCodes> codes_of(const std::vector<FeatureBins>& features) {
  std::vector<FeatureCodes> codes(features.size());
  std::ranges::transform(features, codes.begin(), [](const FeatureBins& bins) {
    return FeatureCodes{static_cast<std::uint16_t>(bins.codes()), bins.has_missing};
  });
  return codes;
}

template <class Code>
struct DeviceRows {
  Buffer<Code> columns;
  Buffer<float> labels;
  Buffer<float> margins;
  std::vector<float> host_margins;

  DeviceRows(Gpu& gpu, Stream& stream, const BinnedRows<Code>& rows)
      : columns(gpu, stream, rows.columns.span()),
        labels(gpu, stream, rows.labels.span()),
        margins(gpu, rows.rows) {}
};

class CudaOps final : public Ops {
 public:
  CudaOps(Gpu& gpu, const BinnedData& data, const Rules& rules, Batching batching)
      : gpu_(gpu),
        stream_(gpu.make_stream()),
        tree_copied_(gpu.make_event()),
        data_(data),
        rules_(rules),
        batching_(batching),
        layout_(data.features.size(), most_codes_of(data.features)),
        train_(gpu, *stream_, data.train),
        test_(gpu, *stream_, data.test),
        features_(gpu, *stream_, codes_of(data.features)),
        packed_(gpu, data.train.rows * layout_.row_bytes() / 4),
        lists_{{{gpu, data.train.rows}, {gpu, data.train.rows}}},
        totals_(gpu, 1),
        tree_(gpu, tree_places(rules.depth)),
        node_rows_(gpu, tree_places(rules.depth - 1)),
        left_rows_(gpu, node_rows_.size()),
        work_ends_(gpu, widest_batch(rules.depth, batching)),
        found_(gpu, work_ends_.size() * layout_.feature_groups()),
        built_(gpu, batching.most_built(rules.depth) * 2 * layout_.plane()),
        kept_(gpu, batching.kept_before(batching.kept_levels) * 2 * layout_.plane()),
        host_totals_(gpu, 1),
        host_tree_(gpu, tree_.size()) {
    stream_->clear(totals_.data(), totals_.bytes());
    stream_->clear(tree_.data(), tree_.bytes());
    launch_over(gpu_, *stream_, data.train.rows,
                PackRows{layout_, train_.columns.data(), data.train.rows, packed_.data()});
    stream_->finish();
  }

  void reset(float margin) override {
    for (const Part part : {Part::train, Part::test}) over_rows(SetMargins{rows_of(part), margin});
  }

  SharedValues bound_gradients() override {
    stream_->clear(totals_.data(), totals_.bytes());
    over_rows(BoundGradients{rows_of(Part::train)});
    return {totals_.data()->gradient_bounds, 2, stream_.get()};
  }

  void start_tree(std::uint32_t round) override {
    over_rows(ListGradients{rows_of(Part::train), round, list_of(0)});
  }

  SharedValues build_histograms(Batch batch) override {
    const NodeRows root{0, static_cast<std::uint32_t>(data_.train.rows), data_.train.all_rows, 0,
                        true};
    launch(*stream_, 1, PlanHistograms{{growth(batch)}, root});
    const std::size_t histograms = batching_.subtracts(batch.level) ? batch.count / 2 : batch.count;
    const std::size_t sums = histograms * 2 * layout_.plane();
    stream_->clear(built_.data(), sums * sizeof(std::int64_t));
    if (layout_.per_lane == 4) build<std::uint32_t>(batch);
    if (layout_.per_lane == 2) build<std::uint16_t>(batch);
    if (layout_.per_lane == 1) build<std::uint8_t>(batch);
    return {built_.data(), sums, stream_.get()};
  }

  void choose_splits(Batch batch) override {
    if (batch.level == 0) launch(*stream_, 1, PlantRoot{growth(batch)});
    launch(*stream_, batch.count * layout_.feature_groups(),
           SearchSplits{growth(batch), found_.data()});
    launch(*stream_, 1, SettleNodes{{growth(batch)}, found_.data()});
    if (batch.level < first_inspected_level || batch.level + 1 == rules_.depth) return;
    stream_->copy(host_tree_.data() + batch.first, tree_.data() + batch.first,
                  batch.count * sizeof(Node));
    stream_->finish();
  }

  bool may_have_splits(Batch batch) override {
    return batch.level < first_inspected_level ||
           std::ranges::any_of(
               std::span(host_tree_.data() + batch.first, batch.count),
               [](const Node& node) { return node.state == NodeState::split; });
  }

  SharedValues partition(Batch batch) override {
    const std::size_t chunks = data_.train.rows / MoveRows::chunk_rows + batch.count;
    launch_over(gpu_, *stream_, chunks * MoveRows::threads,
                MoveRows{growth(batch), train_.columns.data(), data_.train.rows,
                         list_of(batch.level), list_of(batch.level + 1)});
    return {left_rows_.data() + batch.first, batch.count, stream_.get()};
  }

  // The host gets the tree while the GPU is still adding it to the margins.
  GrownTree finish_tree() override {
    stream_->copy(host_tree_.data(), tree_.data(), tree_.bytes());
    stream_->copy(host_totals_.data(), totals_.data(), totals_.bytes());
    stream_->record(*tree_copied_);
    over_rows(AddTree<std::uint8_t>{rows_of(Part::train), tree_.data(), rules_.depth,
                                    features_.data(), train_.columns.data()});
    over_rows(AddTree<std::uint16_t>{rows_of(Part::test), tree_.data(), rules_.depth,
                                     features_.data(), test_.columns.data()});
    stream_->finish_through(*tree_copied_);
    const Totals& totals = *host_totals_.data();
    return {{host_tree_.data(), host_tree_.size()},
            totals.disagreements == 0,
            totals.summed_rows,
            totals.moved_rows};
  }

  SharedValues bound_losses(Part part) override {
    stream_->clear(&totals_.data()->losses, sizeof(LossTotals));
    over_rows(BoundLosses{rows_of(part)});
    return {&totals_.data()->losses.bound, 1, stream_.get()};
  }

  SharedValues sum_losses(Part part) override {
    over_rows(SumLosses{rows_of(part), data_.all_rows(part)});
    return {&totals_.data()->losses.sum, 1, stream_.get()};
  }

  LossTotals loss_totals() override {
    stream_->copy(host_totals_.data(), totals_.data(), totals_.bytes());
    stream_->finish();
    return host_totals_.data()->losses;
  }

  std::span<const float> margins(Part part) override {
    const auto fetch = [&](auto& rows) -> std::span<const float> {
      return rows.host_margins = rows.margins.download(*stream_);
    };
    return part == Part::train ? fetch(train_) : fetch(test_);
  }

 private:
  [[nodiscard]] Growth growth(Batch batch) const {
    return {rules_,
            batching_,
            layout_,
            batch,
            features_.data(),
            totals_.data(),
            tree_.data(),
            node_rows_.data(),
            left_rows_.data(),
            work_ends_.data(),
            built_.data(),
            kept_.data()};
  }

  [[nodiscard]] RowKernel rows_of(Part part) const {
    const auto of = [&](const auto& rows) {
      return RowKernel{rules_.objective, rows.margins.data(), rows.labels.data(),
                       rows.labels.size(), totals_.data()};
    };
    return part == Part::train ? of(train_) : of(test_);
  }

  template <class Kernel>
  void over_rows(const Kernel& kernel) {
    launch_over(gpu_, *stream_, kernel.rows, kernel);
  }

  // Levels take turns at the two lists.
  [[nodiscard]] RowGradient* list_of(int level) const {
    return lists_[level % 2 == 0 ? 0 : 1].data();
  }

  // As many blocks as run at once, so that each writes its sums out as seldom as can be.
  template <class Word>
  void build(Batch batch) {
    using Kernel = BuildHistograms<Word>;
    const GpuFacts& facts = gpu_.facts();
    constexpr std::size_t reserved = 1024;  // by the driver, for each block
    const std::size_t fitting =
        (facts.shared_bytes + reserved) / (layout_.shared_bytes() + reserved);
    const std::size_t blocks = std::min<std::size_t>(fitting, Kernel::resident) *
                               static_cast<std::size_t>(facts.multiprocessors);
    launch(
        *stream_, std::max<std::size_t>(1, blocks / layout_.tiles) * layout_.tiles,
        Kernel{growth(batch), list_of(batch.level), reinterpret_cast<const Word*>(packed_.data())},
        layout_.shared_bytes());
  }

  Gpu& gpu_;
  std::unique_ptr<Stream> stream_;
  std::unique_ptr<Event> tree_copied_;
  const BinnedData& data_;
  Rules rules_;
  Batching batching_;
  Layout layout_;
  DeviceRows<std::uint8_t> train_;
  DeviceRows<std::uint16_t> test_;
  Buffer<FeatureCodes> features_;
  Buffer<std::uint32_t> packed_;  // [row][tile][lane][byte]
  std::array<Buffer<RowGradient>, 2> lists_;
  Buffer<Totals> totals_;
  Buffer<Node> tree_;
  Buffer<NodeRows> node_rows_;
  Buffer<std::int64_t> left_rows_;
  Buffer<std::int64_t> work_ends_;
  Buffer<Candidate> found_;
  Buffer<std::int64_t> built_;
  Buffer<std::int64_t> kept_;
  PinnedBuffer<Totals> host_totals_;
  PinnedBuffer<Node> host_tree_;
};

}  // namespace
}  // namespace cuda

std::unique_ptr<Ops> make_cuda_ops(device::Gpu& gpu, const BinnedData& data, const Rules& rules,
                                   Batching batching) {
  return std::make_unique<cuda::CudaOps>(gpu, data, rules, batching);
}

}  // namespace shakedown::gbdt
