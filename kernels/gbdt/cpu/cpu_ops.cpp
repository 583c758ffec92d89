#include "kernels/gbdt/cpu/cpu_ops.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "kernels/gbdt/cpu/histogram_builder.hpp"
#include "kernels/gbdt/cpu/predictor.hpp"
#include "kernels/gbdt/cpu/row_loops.hpp"
#include "kernels/gbdt/cpu/row_partition.hpp"
#include "kernels/gbdt/cpu/split_search.hpp"
#include "kernels/parallel.hpp"

namespace shakedown::gbdt {
namespace cpu {
namespace {

class CpuOps final : public Ops {
 public:
  CpuOps(const BinnedData& data, const Rules& rules, Batching batching, int threads)
      : data_(data),
        rules_(rules),
        batching_(batching),
        threads_(threads),
        offsets_(histogram_offsets(data.features)),
        codes_(offsets_.back()),
        train_margins_(data.train.rows, threads),
        test_margins_(data.test.rows, threads),
        built_(batching.most_built(rules.depth) * 2 * codes_, threads),
        kept_(batching.kept_before(batching.kept_levels) * 2 * codes_, threads),
        tree_(tree_places(rules.depth)),
        partition_(data, rules.depth, threads),
        builder_(data, rules, threads) {}

  void reset(float margin) override {
    std::ranges::fill(train_margins_.span(), margin);
    std::ranges::fill(test_margins_.span(), margin);
  }

  SharedValues bound_gradients() override {
    std::array<std::atomic<std::int32_t>, 2> bounds{};
    for_rows(Part::train, [&](RowRange rows) {
      const auto found = gradient_bounds(rows);
      raise_to(bounds[0], found[0]);
      raise_to(bounds[1], found[1]);
    });
    gradient_bounds_ = {bounds[0], bounds[1]};
    return {gradient_bounds_.data(), 2};
  }

  void start_tree(std::uint32_t round) override {
    const Scales scales = scales_of(gradient_bounds_.data());
    unit_ = unit_of(scales);
    grown_ = {tree_};
    for_rows(Part::train, [&](RowRange rows) {
      quantise_gradients(rows, scales, round, partition_.root_list());
    });
  }

  SharedValues build_histograms(Batch batch) override {
    jobs_.clear();
    built_nodes_.clear();
    std::int64_t* next = built_.data();
    for (std::size_t node = batch.first; node < batch.first + batch.count; ++node) {
      if (node > 0 && tree_[node].state == NodeState::absent) continue;
      const std::int64_t rows = partition_.all_rows_of(node);
      if (node > 0) grown_.moved_rows += rows;
      if (batching_.subtracts(batch.level) &&
          !is_built(node, rows, partition_.all_rows_of(sibling_of(node)))) {
        continue;
      }
      grown_.summed_rows += rows;
      const bool packed = std::cmp_less_equal(rows, most_packed_rows);
      jobs_.push_back(
          {partition_.rows_of(node), {next, packed ? nullptr : next + codes_}, node == 0});
      built_nodes_.push_back(node);
      next += packed ? codes_ : 2 * codes_;
    }
    builder_.build(jobs_);
    return {built_.data(), static_cast<std::size_t>(next - built_.data())};
  }

  void choose_splits(Batch batch) override {
    if (batch.level == 0) tree_[0] = leaf_of(root_sums(), rules_);
    constexpr std::size_t task_features = 128;
    const std::size_t blocks = divide_up(data_.features.size(), task_features);
    results_.resize(jobs_.size() * blocks);
    parallel_tasks(threads_, results_.size(), [&](std::size_t task, int) {
      const std::size_t first = task % blocks * task_features;
      const std::size_t last = std::min(first + task_features, data_.features.size());
      results_[task] =
          search_splits(search_job(batch.level, task / blocks),
                        {&rules_, unit_, data_.features.data(), offsets_.data(), first, last});
    });

    best_.assign(batch.count, {});
    for (std::size_t task = 0; task < results_.size(); ++task) {
      const std::size_t node = built_nodes_[task / blocks];
      const auto offer = [&](std::size_t to, const Candidate& candidate) {
        if (is_better(candidate, best_[to - batch.first])) best_[to - batch.first] = candidate;
      };
      offer(node, results_[task].best[0]);
      if (batching_.subtracts(batch.level)) offer(sibling_of(node), results_[task].best[1]);
      grown_.sums_agree &= results_[task].sums_agree;
    }
    for (std::size_t place = 0; place < batch.count; ++place) {
      settle_node(tree_.data(), batch.first + place, best_[place], rules_);
    }
  }

  bool may_have_splits(Batch batch) override {
    return std::ranges::any_of(std::span(tree_).subspan(batch.first, batch.count),
                               [](const Node& node) { return node.state == NodeState::split; });
  }

  SharedValues partition(Batch batch) override { return partition_.split(batch, tree_); }

  GrownTree finish_tree() override {
    partition_.add_leaves(tree_, train_margins_.data());
    add_tree(tree_, data_.test, test_margins_.data(), threads_);
    return grown_;
  }

  SharedValues bound_losses(Part part) override {
    std::atomic<std::int32_t> bound = 0;
    for_rows(part, [&](RowRange rows) { raise_to(bound, loss_bound(rows)); });
    losses_.bound = bound;
    return {&losses_.bound, 1};
  }

  SharedValues sum_losses(Part part) override {
    std::atomic<std::int64_t> sum = 0;
    if (bound_is_finite(losses_.bound)) {
      const double scale = summation_scale(losses_.bound, data_.all_rows(part));
      for_rows(part, [&](RowRange rows) { sum += loss_sum(rows, scale); });
    }
    losses_.sum = sum;
    return {&losses_.sum, 1};
  }

  LossTotals loss_totals() override { return losses_; }

  std::span<const float> margins(Part part) override {
    return (part == Part::train ? train_margins_ : test_margins_).span();
  }

 private:
  template <class Body>
  void for_rows(Part part, const Body& body) {
    const auto values = margins(part);
    const std::size_t step = balanced_step(threads_, values.size(), 4096, 65536);
    parallel_ranges(threads_, values.size(), step, [&](std::size_t begin, std::size_t end, int) {
      body(RowRange{rules_.objective, values.data(), data_.labels(part).data(), begin, end});
    });
  }

  // The last running sum of any feature.
  [[nodiscard]] Sums root_sums() const {
    const BuiltHistogram root = jobs_[0].histogram;
    const std::size_t last = codes_ - 1;
    const std::int64_t g = root.h == nullptr ? packed_g(root.g[last]) : root.g[last];
    const std::int64_t h = root.h == nullptr ? packed_h(root.g[last]) : root.h[last];
    return {static_cast<double>(g) * unit_.g, static_cast<double>(h) * unit_.h};
  }

  KeptHistogram kept(int level, std::size_t node) {
    if (level >= batching_.kept_levels) return {};
    double* start = kept_.data() + batching_.kept_place(level, node) * 2 * codes_;
    return {start, start + codes_};
  }

  SearchJob search_job(int level, std::size_t index) {
    const std::size_t node = built_nodes_[index];
    SearchJob job{jobs_[index].histogram, {}, {{{tree_[node].sums, kept(level, node)}, {}}}};
    if (batching_.subtracts(level)) {
      job.parent = kept(level - 1, parent_of(node));
      job.nodes[1] = {tree_[sibling_of(node)].sums, kept(level, sibling_of(node))};
    }
    return job;
  }

  const BinnedData& data_;
  Rules rules_;
  Batching batching_;
  int threads_;
  std::vector<std::size_t> offsets_;
  std::size_t codes_;
  HostArray<float> train_margins_;
  HostArray<float> test_margins_;
  HostArray<std::int64_t> built_;
  HostArray<double> kept_;
  std::vector<Node> tree_;
  RowPartition partition_;
  HistogramBuilder builder_;

  std::array<std::int64_t, 2> gradient_bounds_{};
  Sums unit_{};
  GrownTree grown_;
  LossTotals losses_{};
  std::vector<BuildJob> jobs_;
  std::vector<std::size_t> built_nodes_;  // by job
  std::vector<SearchResult> results_;
  std::vector<Candidate> best_;
};

}  // namespace
}  // namespace cpu

std::unique_ptr<Ops> make_cpu_ops(const BinnedData& data, const Rules& rules, Batching batching,
                                  int threads) {
  return std::make_unique<cpu::CpuOps>(data, rules, batching, threads);
}

std::size_t cpu_batch_nodes(int threads) {
  return std::max<std::size_t>(32, std::bit_ceil(8 * static_cast<std::size_t>(threads)));
}

std::size_t cpu_ops_bytes(const DataShape& shape, int depth, Batching batching, int threads) {
  return (shape.train_rows + shape.test_rows) * sizeof(float) + batching.bytes(depth, shape.codes) +
         tree_places(depth) * sizeof(Node) +
         cpu::RowPartition::bytes(shape.train_rows, depth, threads) +
         cpu::HistogramBuilder::bytes(shape.train_rows, shape.features,
                                      divide_up(shape.codes, shape.features), depth, threads);
}

}  // namespace shakedown::gbdt
