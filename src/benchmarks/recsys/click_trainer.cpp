#include "benchmarks/recsys/click_trainer.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "benchmarks/recsys/clicks.hpp"
#include "benchmarks/recsys/models.hpp"
#include "harness/auc.hpp"
#include "harness/neural/network_trainer.hpp"

namespace shakedown::recsys {
namespace {

std::size_t rows_of(const std::vector<KeyMap>& maps) {
  std::size_t rows = 0;
  for (const KeyMap& map : maps) rows += map.rows();
  return rows;
}

class ClickTrainer final : public neural::NetworkTrainer {
 public:
  explicit ClickTrainer(const TrainerContext& context)
      : NetworkTrainer(context), settings_(context.settings), ranks_(context.ranks) {
    ranks_.together([&] { clicks_.emplace(settings_, ranks_.size()); });
    begin({clicks_->steps(), "test_auc", true, clicks_->batch_bytes()}, [&](neural::Arena& arena) {
      auto model = make_model(arena, settings_, clicks_->maps(), ranks_.size());
      model_ = model.get();
      return model;
    });
  }
  ClickTrainer(const ClickTrainer&) = delete;
  ClickTrainer& operator=(const ClickTrainer&) = delete;
  ~ClickTrainer() override { end(); }

  double evaluate() override {
    tested_ = score(clicks_->test_batches(ranks_.rank()));
    if (!std::isfinite(tested_.mean_loss)) return tested_.mean_loss;
    auc_ = exact_auc(ranks_, tested_.predictions, tested_.labels);
    if (!auc_) {
      throw AgreedError(input_error("all {} to test on have the same label, so there is no AUC",
                                    counted(std::llround(tested_.all_samples), "example")));
    }
    return *auc_;
  }

 private:
  BatchSource training_batches() override { return clicks_->training_batches(ranks_.rank()); }

  void describe(Outcome& outcome) override {
    if (auc_) {
      outcome.figures = {{"test_logloss", "1", tested_.mean_loss}, {"test_auc", "1", *auc_}};
      if (!settings_.has("train")) judge_signal(outcome);
    }
    const std::size_t rows = rows_of(clicks_->maps());
    outcome.figures.push_back({"embedding_rows", "1", static_cast<double>(rows)});
    outcome.parameters["test_rows"] = std::int64_t{std::llround(tested_.all_samples)};
    outcome.work_key = fmt::format("recsys data={:016x} rows={} test_rows={:.0f} hidden={}",
                                   clicks_->fingerprint(), rows, tested_.all_samples,
                                   fmt::join(widths_of(settings_), "-"));
    for (const char* name : {"model", "dim", "cross_layers", "dropout", "embedding_update"}) {
      if (settings_.has(name))
        outcome.work_key += fmt::format(" {}={}", name, settings_.text(name));
    }
  }

  // The level is one that the default rules pass with room to spare.
  void judge_signal(Outcome& outcome) {
    const double best = exact_auc(ranks_, tested_.reference, tested_.labels).value_or(0.5);
    outcome.figures.push_back({"best_auc", "1", best, true});
    const bool has_own_rules =
        std::ranges::any_of(std::array{"learning_rate", "optimiser", "warmup_steps", "decay_steps",
                                       "dropout", "hidden"},
                            [&](const char* name) { return settings_.given.contains(name); });
    const bool must_learn = !has_own_rules && tested_.all_samples >= 4096 &&
                            samples_trained() >= 2e5 && steps_trained() >= 100;
    if (must_learn && *auc_ - 0.5 < (best - 0.5) / 4) {
      outcome.failed_check = fmt::format(
          "the AUC is {:.3f}, where the planted signal allows {:.3f}: the model has not found it",
          *auc_, best);
    }
  }

  void save_more(hdf5::Object* file) const override {
    for (std::size_t i = 0; i < model_->tables().size(); ++i)
      model_->tables()[i].save(site(), file, i == 0 ? "embedding" : "wide");
  }

  const Settings& settings_;
  Communicator& ranks_;
  std::optional<Clicks> clicks_;
  const ClickModel* model_ = nullptr;
  neural::Scores tested_;
  std::optional<double> auc_;
};

}  // namespace

std::unique_ptr<Trainer> make_click_trainer(const TrainerContext& context) {
  return std::make_unique<ClickTrainer>(context);
}

Footprint footprint_of(const Settings& settings, Team team) {
  const Clicks clicks(settings, team.ranks);
  neural::Arena arena(neural::arithmetic_of(settings), nullptr);
  const auto model = make_model(arena, settings, clicks.maps(), team.ranks);
  Footprint footprint = neural::footprint_of(settings, team, arena, *model, clicks.batch_bytes());
  for (const EmbeddingTable& table : model->tables()) {
    (settings.on_gpu() ? footprint.device_bytes : footprint.memory_bytes) +=
        table.exchange_bytes(neural::local_batch(settings, team.ranks));
  }
  footprint.memory_bytes += 2 * clicks.start_bytes();
  const std::size_t rows = rows_of(clicks.maps());
  if (settings.has("save_model"))
    footprint.disk_bytes += static_cast<double>(clicks.maps()[0].rows() * sizeof(float)) *
                            static_cast<double>(settings.count("dim") + 1);
  footprint.steps = clicks.steps();
  footprint.work =
      fmt::format("{} of {} samples, with {} embedding rows", counted(footprint.steps, "step"),
                  neural::global_batch(settings, team.ranks), rows);
  return footprint;
}

}  // namespace shakedown::recsys
