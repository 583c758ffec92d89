#include "benchmarks/lstm/series_trainer.hpp"

#include <cmath>

#include "base/text.hpp"
#include "benchmarks/lstm/stack.hpp"
#include "benchmarks/lstm/windows.hpp"
#include "data/shuffle.hpp"
#include "data/table_reader.hpp"
#include "harness/data_files.hpp"
#include "harness/neural/network_trainer.hpp"

namespace shakedown::lstm {
namespace {

Shape shape_of(const Settings& settings, std::size_t inputs) {
  const auto size = [&](const char* name) {
    return static_cast<std::size_t>(settings.count(name));
  };
  return {size("layers"), size("hidden"), inputs, size("window")};
}

std::unique_ptr<neural::Network> build(neural::Arena& arena, const Settings& settings, Shape shape,
                                       int ranks) {
  return make_stack(arena, shape, neural::local_batch(settings, ranks),
                    settings.text("optimiser") == "adam");
}

double batch_bytes(const Settings& settings, Shape shape, int ranks) {
  return static_cast<double>(neural::local_batch(settings, ranks) *
                             (shape.window * shape.inputs + 2) * sizeof(float));
}

std::int64_t steps_of(const Settings& settings, std::int64_t windows, int ranks) {
  if (settings.has("steps")) return settings.count("steps");
  return settings.count("epochs") *
         divide_up(windows, static_cast<std::int64_t>(neural::global_batch(settings, ranks)));
}

template <class Make>
Source agreed_source(Communicator& ranks, const Make& make) {
  Source source;
  ranks.together([&] { source = make(); });
  return source;
}

class SeriesTrainer final : public neural::NetworkTrainer {
 public:
  explicit SeriesTrainer(const TrainerContext& context)
      : NetworkTrainer(context),
        settings_(context.settings),
        ranks_(context.ranks),
        source_(agreed_source(ranks_, [&] { return training_source(settings_); })),
        shape_(shape_of(settings_, source_.columns.size())),
        batch_(static_cast<std::int64_t>(neural::global_batch(settings_, ranks_.size()))),
        series_(context, source_),
        test_series_(open_test_series(context)),
        train_rows_(series_.rows()) {
    if (!test_series_) {
      train_rows_.end -=
          std::llround(settings_.real("test_share") * static_cast<double>(train_rows_.size()));
    }
    const std::int64_t window = settings_.count("window");
    const Series& tested = test_series_ ? *test_series_ : series_;
    train_.emplace(series_, train_rows_, window);
    test_.emplace(tested, Share{test_series_ ? 0 : train_rows_.end, tested.rows().end}, window);
    ranks_.together([&] { require_windows(); });
    scaling_ = series_.scaling_of(train_rows_);
    begin({steps_of(settings_, train_->size(), ranks_.size()), "test_rmse", false,
           batch_bytes(settings_, shape_, ranks_.size())},
          [&](neural::Arena& arena) { return build(arena, settings_, shape_, ranks_.size()); });
  }
  SeriesTrainer(const SeriesTrainer&) = delete;
  SeriesTrainer& operator=(const SeriesTrainer&) = delete;
  ~SeriesTrainer() override { end(); }

  double evaluate() override {
    tested_ = score([this, done = std::int64_t{0}]() mutable -> Prefetcher<Batch>::Task {
      const Share places{done, std::min(done + batch_, test_windows())};
      if (places.size() <= 0) return {};
      done = places.end;
      return [this, places] {
        const auto spread = [&](std::int64_t i) { return share_start(i); };
        return test_->batch(places, spread, scaling_, ranks_.rank(), ranks_.size());
      };
    });
    return scaling_.deviations[0] * std::sqrt(tested_.mean_loss);
  }

 private:
  std::unique_ptr<Series> open_test_series(const TrainerContext& context) {
    if (!settings_.has("test")) return nullptr;
    return std::make_unique<Series>(
        context, agreed_source(ranks_, [&] { return test_source(settings_, source_); }));
  }

  void require_windows() const {
    if (train_->size() > 0 && test_->size() > 0) return;
    const bool lacks_test = train_->size() > 0;
    throw input_error(
        "{} has too few values of {} to {} on: each needs the {} before it (--window)",
        lacks_test && test_series_ ? settings_.text("test") : source_.name,
        excerpt(source_.columns[0]), lacks_test ? "test" : "train",
        counted(settings_.count("window"), "row"));
  }

  [[nodiscard]] std::int64_t test_windows() const {
    return std::min(test_->size(), settings_.count("test_windows"));
  }
  // Of the test windows, when only some are scored: they are spread evenly.
  [[nodiscard]] std::int64_t share_start(std::int64_t index) const {
    return share_of(test_->size(), static_cast<int>(index), static_cast<int>(test_windows())).begin;
  }

  BatchSource training_batches() override {
    const std::uint64_t key = hash_combine(static_cast<std::uint64_t>(settings_.count("seed")), 5);
    const bool shuffles = settings_.text("shuffle") == "yes";
    return [this, key, shuffles, step = std::int64_t{0}]() mutable -> Prefetcher<Batch>::Task {
      const auto [epoch, within] = std::div(step++, divide_up(train_->size(), batch_));
      const Share places{within * batch_, std::min((within + 1) * batch_, train_->size())};
      const Shuffle shuffle(train_->size(), random_bits(key, static_cast<std::uint64_t>(epoch)));
      return [this, places, shuffle, shuffles] {
        const auto order = [&](std::int64_t place) { return shuffles ? shuffle[place] : place; };
        return train_->batch(places, order, scaling_, ranks_.rank(), ranks_.size());
      };
    };
  }

  // On the generator's signal, with the default rules, this is passed with room to spare.
  [[nodiscard]] bool must_beat_baseline() const {
    const bool has_own_rules = std::ranges::any_of(
        std::array{"train", "learning_rate", "optimiser", "warmup_steps", "decay_steps"},
        [&](const char* name) { return settings_.given.contains(name); });
    return !has_own_rules && shape_.inputs > 3 && shape_.inputs <= 64 && shape_.hidden >= 32 &&
           shape_.layers <= 4 && steps_trained() >= 100 && samples_trained() >= 3000;
  }

  void describe(Outcome& outcome) override {
    if (tested_.all_samples > 0) {
      double squares = 0;
      for (std::size_t i = 0; i < tested_.labels.size(); ++i)
        squares += std::pow(tested_.labels[i] - tested_.reference[i], 2);
      const double baseline = ranks_.all_reduce(squares, Combine::sum) / tested_.all_samples;
      const double unit = scaling_.deviations[0];
      outcome.figures = {{"test_rmse", "1", unit * std::sqrt(tested_.mean_loss)},
                         {"baseline_rmse", "1", unit * std::sqrt(baseline), true}};
      if (must_beat_baseline() && !(tested_.mean_loss < baseline))
        outcome.failed_check = "the model predicts no better than the last value does";
    }
    outcome.parameters = {{"inputs", static_cast<std::int64_t>(shape_.inputs)},
                          {"rows", series_.rows().size()},
                          {"train_windows", train_->size()},
                          {"test_windows", test_windows()}};
    if (settings_.has("train")) outcome.details["data"] = source_.note;
    outcome.work_key =
        fmt::format("lstm data={:010x} windows={} layers={} hidden={} inputs={} window={}",
                    series_.fingerprint(), train_->size(), shape_.layers, shape_.hidden,
                    shape_.inputs, shape_.window);
    outcome.work_key += fmt::format(" test_windows={}", test_windows());
    if (test_series_) outcome.work_key += fmt::format(" test={:010x}", test_series_->fingerprint());
  }

  void save_more(hdf5::Object* file) const override {
    ranks_.on_root([&] {
      file->add_array<float>("mean", {shape_.inputs}).write_rows(0, scaling_.means);
      file->add_array<float>("deviation", {shape_.inputs}).write_rows(0, scaling_.deviations);
      file->set("columns", join(source_.columns, "\n"));
    });
  }

  const Settings& settings_;
  Communicator& ranks_;
  Source source_;
  Shape shape_;
  std::int64_t batch_;
  Series series_;
  std::unique_ptr<Series> test_series_;
  Share train_rows_;
  std::optional<Windows> train_;
  std::optional<Windows> test_;
  Scaling scaling_;
  neural::Scores tested_;
};

}  // namespace

std::unique_ptr<Trainer> make_series_trainer(const TrainerContext& context) {
  return std::make_unique<SeriesTrainer>(context);
}

Footprint footprint_of(const Settings& settings, Team team) {
  const Source source = training_source(settings);
  const Shape shape = shape_of(settings, source.columns.size());
  neural::Arena arena(neural::arithmetic_of(settings), nullptr);
  Footprint footprint =
      neural::footprint_of(settings, team, arena, *build(arena, settings, shape, team.ranks),
                           batch_bytes(settings, shape, team.ranks));
  std::vector rows{source.estimated_rows};
  if (settings.has("test")) rows.push_back(test_source(settings, source).estimated_rows);
  footprint.data = {scratch_folder(settings), "series", 0};
  for (const double count : rows) {
    const double bytes = count * static_cast<double>(shape.inputs * sizeof(float));
    footprint.data.bytes += bytes;
    if (bytes <= static_cast<double>(settings.count("series_memory")))
      footprint.memory_bytes += bytes;
  }
  const double share = settings.has("test_share") ? 1 - settings.real("test_share") : 1;
  footprint.steps = steps_of(settings, std::llround(share * source.estimated_rows), team.ranks);
  footprint.work =
      fmt::format("{} of {} windows, on {} x {} units", counted(footprint.steps, "step"),
                  neural::global_batch(settings, team.ranks), shape.layers, shape.hidden);
  return footprint;
}

}  // namespace shakedown::lstm
