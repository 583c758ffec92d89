#include "benchmarks/gbdt/tree_trainer.hpp"

#include <algorithm>
#include <cmath>

#include "benchmarks/gbdt/booster.hpp"
#include "benchmarks/gbdt/dataset.hpp"
#include "benchmarks/gbdt/footprint.hpp"
#include "benchmarks/gbdt/model.hpp"
#include "benchmarks/gbdt/rules.hpp"
#include "harness/auc.hpp"
#include "kernels/device/modules.hpp"
#include "kernels/gbdt/cpu/cpu_ops.hpp"
#include "results/flags.hpp"
#include "system/usage.hpp"

namespace shakedown::gbdt {
namespace {

constexpr std::array parts{Part::train, Part::test};

Batching agree_on_batching(const TrainerContext& context, const BinnedData& data) {
  const auto threads = context.ranks.all_reduce(std::int64_t{context.threads}, Combine::max);
  return batching_of(context.settings, shape_of(data.features), static_cast<int>(threads));
}

std::unique_ptr<Ops> make_ops(const TrainerContext& context, const BinnedData& data,
                              Batching batching) {
  release_freed_memory();  // that of a file's raw rows
  std::unique_ptr<Ops> ops;
  const Rules rules = rules_of(context.settings);
  context.ranks.together([&] {
    ops = context.gpu == nullptr
              ? make_cpu_ops(data, rules, batching, context.threads)
              : device::cuda_module().make_gbdt_ops(*context.gpu, data, rules, batching);
  });
  return ops;
}

class TreeTrainer final : public Trainer {
 public:
  explicit TreeTrainer(const TrainerContext& context)
      : settings_(context.settings),
        ranks_(context.ranks),
        rules_(rules_of(settings_)),
        dataset_(prepare_dataset(context)),
        data_(dataset_.binned),
        batching_(agree_on_batching(context, data_)),
        ops_(make_ops(context, data_, batching_)),
        booster_(*ops_, ranks_, rules_.depth, batching_.nodes),
        watched_(data_.test.all_rows > 0 ? Part::test : Part::train) {
    const float mean = dataset_.mean_label;
    model_ = {rules_.objective,
              is_logistic() ? std::clamp(mean, 1e-6F, 1 - 1e-6F) : mean,
              data_.features.size(),
              {}};
    restart();
    constant_train_loss_ = loss(Part::train);
    constant_watched_loss_ = loss(watched_);
  }

  [[nodiscard]] Work work() const override {
    return {settings_.count("rounds"), static_cast<double>(data_.train.all_rows),
            loss_name(watched_), false};
  }

  void restart() override {
    const float margin = base_margin(rules_.objective, model_.base_score);
    ops_->reset(margin);
    model_.trees.clear();
    tally_ = {};
    tally_.hash = reinterpret_bits<std::uint32_t>(model_.base_score);
    for (std::size_t i = 0; i < parts.size(); ++i) {
      tally_.replayed[i].assign(dataset_.witnesses[i].rows.size(), margin);
    }
  }

  double step() override {
    const GrownTree grown = booster_.add_tree(tally_.rounds++);
    Tree tree = make_tree(grown.nodes, data_.features);
    tally_.sums_agree &= grown.sums_agree;
    tally_.summed_rows += static_cast<double>(grown.summed_rows);
    tally_.moved_rows += static_cast<double>(grown.moved_rows);
    tally_.leaves += (tree.size() + 1) / 2;
    tally_.hash = hash_of(tree, tally_.hash);
    for (std::size_t i = 0; i < parts.size(); ++i) {
      const float* row = dataset_.witnesses[i].values.data();
      for (float& margin : tally_.replayed[i]) {
        margin += predict(tree, std::exchange(row, row + model_.features));
      }
    }
    if (ranks_.is_root() && settings_.has("save_model")) {
      tree.shrink_to_fit();
      model_.trees.push_back(std::move(tree));
    }
    return loss(watched_);
  }

  [[nodiscard]] Effort effort() const override {
    const auto features = static_cast<double>(model_.features);
    const double row_rounds = static_cast<double>(data_.train.all_rows) * tally_.rounds;
    constexpr double entry = sizeof(RowGradient);
    constexpr double of_each_row = 4 * sizeof(float) + entry;  // label, margin thrice, and gradient
    return {2 * features * tally_.summed_rows, (features + entry) * tally_.summed_rows +
                                                   (1 + 2 * entry) * tally_.moved_rows +
                                                   of_each_row * row_rounds};
  }

  void conclude(Outcome& outcome) override {
    const double train_loss = loss(Part::train);
    outcome.failed_check = check(train_loss);
    add_figures(outcome, train_loss);
    outcome.parameters = {{"rows", data_.train.all_rows},
                          {"test_rows", data_.test.all_rows},
                          {"features", std::ssize(data_.features)}};
    outcome.details["model_hash"] = fmt::format("{:016x}", tally_.hash);
    outcome.work_key =
        fmt::format("gbdt data={:016x} rows={} test_rows={} features={}", dataset_.fingerprint,
                    data_.train.all_rows, data_.test.all_rows, data_.features.size());
    for (const char* name : {"objective", "bins", "depth", "rounds", "learning_rate", "lambda",
                             "alpha", "gamma", "min_child_weight"}) {
      outcome.work_key += fmt::format(" {}={}", name, settings_.text(name));
    }
    if (dataset_.from_page_cache) outcome.flags.emplace_back(flags::page_cache.name);
  }

  void save_model(const std::filesystem::path& path) const override { save_json(model_, path); }

 private:
  // What the checks need of the trees so far, which are themselves kept only to be saved.
  struct Tally {
    std::uint32_t rounds = 0;
    std::size_t leaves = 0;
    double summed_rows = 0;
    double moved_rows = 0;
    std::uint64_t hash = 0;
    bool sums_agree = true;
    std::array<std::vector<float>, 2> replayed;  // the witnesses' margins, from their raw values
  };

  [[nodiscard]] bool is_logistic() const { return rules_.objective == Objective::logistic; }

  [[nodiscard]] std::string loss_name(std::string_view prefix) const {
    return fmt::format("{}_{}", prefix, is_logistic() ? "logloss" : "rmse");
  }
  [[nodiscard]] std::string loss_name(Part part) const {
    return loss_name(part == Part::train ? "train" : "test");
  }

  double loss(Part part) {
    const double mean = booster_.mean_loss(part, data_.all_rows(part));
    return is_logistic() ? mean : std::sqrt(mean);
  }

  std::string check(double train_loss) {
    std::string first_hash = std::to_string(tally_.hash);
    ranks_.broadcast(first_hash);
    if (!std::isfinite(train_loss)) return "training diverged; lower --learning-rate";
    if (!tally_.sums_agree) return "a histogram did not add up to its node's totals";
    if (first_hash != std::to_string(tally_.hash)) {
      return fmt::format("the model on {} differs from the first rank's", Communicator::place());
    }
    for (std::size_t i = 0; i < parts.size(); ++i) {
      const auto margins = ops_->margins(parts[i]);
      const auto margin_of = [&](std::size_t row) { return margins[row]; };
      if (!std::ranges::equal(dataset_.witnesses[i].rows, tally_.replayed[i], {}, margin_of)) {
        return fmt::format(
            "on {}, the model applied to raw rows does not give the margins that "
            "training reached",
            Communicator::place());
      }
    }
    // With nothing to split on, the constant model is already the best there is.
    const bool has_splits = tally_.leaves > tally_.rounds;
    if (!(has_splits ? train_loss < constant_train_loss_
                     : train_loss <= constant_train_loss_ * 1.0001)) {
      return fmt::format("the training loss is {:.6g}, no better than a constant's {:.6g}",
                         train_loss, constant_train_loss_);
    }
    return {};
  }

  void add_figures(Outcome& outcome, double train_loss) {
    std::vector<Figure>& figures = outcome.figures;
    if (settings_.has("train")) {
      figures.push_back({"read_seconds", "s", dataset_.read_seconds});
      figures.push_back(
          {"read_bytes_per_second", "B/s", dataset_.file_bytes / dataset_.read_seconds});
    }
    figures.push_back({loss_name(Part::train), "1", train_loss});
    if (watched_ == Part::test) figures.push_back({loss_name(Part::test), "1", loss(Part::test)});
    figures.push_back({loss_name("baseline"), "1", constant_watched_loss_});
    if (watched_ == Part::test && is_logistic()) {
      const auto auc = exact_auc(ranks_, ops_->margins(Part::test), data_.labels(Part::test));
      if (auc) figures.push_back({"test_auc", "1", *auc});
    }
    figures.push_back({"leaves_per_tree", "1", static_cast<double>(tally_.leaves) / tally_.rounds});
  }

  const Settings& settings_;
  Communicator& ranks_;
  Rules rules_;
  Dataset dataset_;
  const BinnedData& data_;
  Batching batching_;
  std::unique_ptr<Ops> ops_;
  Booster booster_;
  Part watched_;  // the rows whose loss is taken every round
  Model model_;
  double constant_train_loss_ = 0;
  double constant_watched_loss_ = 0;
  Tally tally_;
};

}  // namespace

std::unique_ptr<Trainer> make_tree_trainer(const TrainerContext& context) {
  return std::make_unique<TreeTrainer>(context);
}

}  // namespace shakedown::gbdt
