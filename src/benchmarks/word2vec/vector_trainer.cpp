#include "benchmarks/word2vec/vector_trainer.hpp"

#include <algorithm>
#include <random>

#include "base/text.hpp"
#include "benchmarks/word2vec/evaluation.hpp"
#include "benchmarks/word2vec/probes.hpp"
#include "benchmarks/word2vec/replica.hpp"
#include "benchmarks/word2vec/sampling.hpp"
#include "benchmarks/word2vec/vocabulary.hpp"
#include "data/prefetcher.hpp"
#include "harness/data_files.hpp"
#include "kernels/device/modules.hpp"
#include "results/flags.hpp"
#include "system/usage.hpp"

namespace shakedown::word2vec {
namespace {

WordTable find_vocabulary(const TrainerContext& context) {
  const Settings& settings = context.settings;
  WordTable words = count_words([&] { return read_corpus(settings, context.ranks); }, context.ranks,
                                context.threads, settings.count("min_count"));
  release_freed_memory();
  context.ranks.on_root([&] {
    const std::string corpus =
        settings.has("train") ? settings.text("train") : "the generated corpus";
    if (words.size() == 0)
      throw input_error(
          "the vocabulary is empty: no word of {} comes {}; lower --min-count, or use more text",
          corpus, counted(settings.count("min_count"), "time"));
    for (std::size_t i = 0; i < words.size() && settings.has("save_model"); ++i) {
      if (valid_utf8(words.word(i)) == words.word(i)) continue;
      throw input_error(
          "{}: the word {} is not UTF-8, so the saved model could not be loaded; convert the text",
          corpus, excerpt(valid_utf8(words.word(i))));
    }
  });
  return words;
}

// A step is an equal share of every rank's tokens, in `merges` stretches.
struct Schedule {
  std::int64_t steps_per_epoch = 1;
  std::int64_t merges = 1;
};

Schedule schedule_of(const TrainerContext& context, std::int64_t own_tokens, int replicas) {
  const std::int64_t tokens = context.ranks.all_reduce(own_tokens, Combine::max);
  const std::int64_t threads =
      context.ranks.all_reduce(std::int64_t{context.threads}, Combine::max);
  constexpr std::int64_t most_tokens = 1 << 22;
  const std::int64_t per_step =
      context.gpu != nullptr ? most_tokens : std::min(most_tokens, threads << 18);
  Schedule schedule{divide_up(tokens, per_step)};
  if (replicas == 1) return schedule;
  const std::int64_t per_epoch = context.settings.has("merges")
                                     ? context.settings.count("merges")
                                     : std::clamp<std::int64_t>(tokens / 256, 1, 256);
  schedule.merges = divide_up(per_epoch, schedule.steps_per_epoch);
  return schedule;
}

class VectorTrainer final : public Trainer {
 public:
  explicit VectorTrainer(const TrainerContext& context)
      : settings_(context.settings),
        ranks_(context.ranks),
        threads_(context.threads),
        seed_(static_cast<std::uint64_t>(settings_.count("seed"))),
        questions_(questions_of(context)),
        vocabulary_(find_vocabulary(context)),
        shape_{vocabulary_.size(), static_cast<std::size_t>(settings_.count("dim")),
               static_cast<int>(settings_.count("window")),
               static_cast<int>(settings_.count("negative"))},
        sampling_(vocabulary_, settings_.real("sample")),
        replica_(context, shape_) {
    ranks_.together([&] {
      tokens_.emplace(scratch_folder(settings_), read_corpus(settings_, ranks_), ranks_.size() == 1,
                      vocabulary_, threads_);
      choose_probes();
    });
    if (!ranks_.any(!probes_.empty())) {
      throw AgreedError(
          input_error("no line of {} has two words of the vocabulary; words are parted by spaces",
                      settings_.text(settings_.has("test") ? "test" : "train")));
    }
    schedule_ = schedule_of(context, tokens_->size(), replica_.count());
    const auto merges = static_cast<double>(schedule_.steps_per_epoch * schedule_.merges);
    const Shares shares{sampling_.kept_shares, sampling_.noise_shares};
    if (const double copies = replica_.count(); copies > 1) {
      constexpr std::size_t first_tier = 512;
      merge_plan_ = {shape_,     shares, shape_.words,
                     first_tier, copies, sampling_.kept_words / copies / merges};
    }
    const Setup setup{shape_,
                      sampling_.tables(),
                      shares,
                      sampling_.kept_words / static_cast<double>(sampling_.words),
                      sampling_.kept_words * static_cast<double>(settings_.count("epochs")),
                      replica_.workers(),
                      probes_,
                      static_cast<std::size_t>(tokens_of_step(0).size()),
                      merge_plan_ ? merge_plan_->most_rows() : 0};
    ranks_.together([&] {
      ops_ = context.gpu == nullptr ? make_cpu_ops(setup, replica_.memory(), threads_)
                                    : device::cuda_module().make_word2vec_ops(*context.gpu, setup);
    });
    restart();
    untrained_loss_ = loss();
  }

  [[nodiscard]] Work work() const override {
    return {steps(),
            static_cast<double>(sampling_.words) / static_cast<double>(schedule_.steps_per_epoch),
            loss_name(), false, "words"};
  }

  void restart() override {
    replica_.reset(*ops_, seed_);
    steps_done_ = 0;
    is_closed_ = !merge_plan_;
    input_.reset();
  }

  double step() override {
    if (!input_) start_reading();
    const Tokens tokens = input_->next().value();
    const std::uint32_t* loaded = ops_->load(tokens);
    for (int part = 0; part < schedule_.merges; ++part) {
      const std::int64_t turn = steps_done_ * schedule_.merges + part;
      const Share own = share_of(std::ssize(tokens), part, static_cast<int>(schedule_.merges));
      const Stretch stretch{loaded + own.begin, static_cast<std::size_t>(own.size()),
                            hash_combine(hash_combine(seed_, static_cast<std::uint64_t>(turn)),
                                         static_cast<std::uint64_t>(ranks_.rank())),
                            rate_at(turn), rate_at(turn + 1)};
      if (merge_plan_) {
        merge_plan_->rows_of(turn, stretch.first_rate, merged_rows_);
        replica_.merge(*ops_, merged_rows_, [&] { ops_->train(stretch); });
      } else {
        ops_->train(stretch);
      }
    }
    if (++steps_done_ == steps()) close_replicas();
    return loss();
  }

  [[nodiscard]] double input_wait_seconds() const override {
    return input_ ? input_->wait_seconds() : 0;
  }

  // A pair has three products with each output. A window reads and writes those, and one new input.
  [[nodiscard]] Effort effort() const override {
    const auto dimensions = static_cast<double>(shape_.dimensions);
    return {6 * dimensions * (shape_.negatives + 1) * static_cast<double>(counts_.pairs),
            2 * sizeof(float) * dimensions * (shape_.negatives + 2) *
                static_cast<double>(counts_.windows)};
  }

  void conclude(Outcome& outcome) override {
    close_replicas();
    const Counts own = ops_->counts();
    counts_ = {ranks_.all_reduce(own.words, Combine::sum),
               ranks_.all_reduce(own.windows, Combine::sum),
               ranks_.all_reduce(own.pairs, Combine::sum)};
    const double final_loss = loss();
    vectors_ = ops_->vectors();
    outcome.figures = {{loss_name(), "1", final_loss},
                       {"baseline_loss", "1", untrained_loss_},
                       {"trained_words", "1", static_cast<double>(counts_.words)},
                       {"trained_pairs", "1", static_cast<double>(counts_.pairs)},
                       {"vocabulary_words", "1", static_cast<double>(shape_.words)}};
    if (ranks_.take_planted_fault()) vectors_[0] = replica_.count() > 1 ? vectors_[0] + 1 : NAN;
    outcome.failed_check = check(final_loss);
    const Stopwatch clock;
    ranks_.agree_patiently(ranks_.attempt([&] {
      if (ranks_.is_root() && outcome.failed_check.empty()) score_vectors(outcome);
    }),
                           clock.seconds());
    describe(outcome);
  }

  void save_model(const std::filesystem::path& path) const override { vectors().save(path); }

 private:
  static std::vector<Questions> questions_of(const TrainerContext& context) {
    std::vector<Questions> sets;
    context.ranks.on_root([&] { sets = read_questions(context.settings); });
    return sets;
  }

  [[nodiscard]] std::int64_t steps() const {
    return settings_.count("epochs") * schedule_.steps_per_epoch;
  }
  [[nodiscard]] const char* loss_name() const {
    return settings_.has("test") ? "test_loss" : "train_loss";
  }
  [[nodiscard]] Vectors vectors() const { return {vocabulary_, shape_, vectors_, threads_}; }

  [[nodiscard]] Share tokens_of_step(std::int64_t step) const {
    return share_of(tokens_->size(), static_cast<int>(step % schedule_.steps_per_epoch),
                    static_cast<int>(schedule_.steps_per_epoch));
  }

  // One line over all epochs, down to a ten-thousandth.
  [[nodiscard]] float rate_at(std::int64_t turn) const {
    const double done = static_cast<double>(turn) / static_cast<double>(steps() * schedule_.merges);
    return static_cast<float>(settings_.real("learning_rate") * std::max(1e-4, 1 - done));
  }

  // From places all through this rank's text, or through its share of the first blocks of --test.
  void choose_probes() {
    constexpr int places = 32;
    const auto each = static_cast<std::size_t>(std::max(1, 32 / ranks_.size()));
    const BlockReader test =
        settings_.has("test") ? read_text_file(settings_.text("test"), ranks_.rank(), ranks_.size())
                              : nullptr;
    const std::vector<std::uint32_t> keep_all(shape_.words, 0xFFFFFFFF);
    const int stretches =
        static_cast<int>(std::clamp<std::int64_t>(tokens_->size() / 64, 1, places));
    for (int place = 0; place < (test ? places : stretches); ++place) {
      Tokens tokens;
      if (!test) {
        const Share range = share_of(tokens_->size(), place, stretches);
        tokens = tokens_->read({range.begin, std::min(range.end, range.begin + (1 << 16))});
      } else if (const auto make_block = test()) {
        tokens = tokens_of(make_block(), vocabulary_);
      }
      const std::size_t before = probes_.size();
      const std::uint64_t key = hash_combine(
          ~seed_, static_cast<std::uint64_t>(std::int64_t{ranks_.rank()} * places + place));
      add_probes(probes_, tokens, shape_, sampling_.tables(), key, each);
      // Subsampling may leave nothing of a very small text.
      if (probes_.size() == before)
        add_probes(probes_, tokens, shape_, {keep_all.data(), sampling_.noise.data()}, key, each);
    }
  }

  void start_reading() {
    input_.emplace(
        [this, next = std::int64_t{0}]() mutable -> Prefetcher<Tokens>::Task {
          if (next == steps()) return {};
          return [this, range = tokens_of_step(next++)] { return tokens_->read(range); };
        },
        1, 1);
  }

  void close_replicas() {
    if (std::exchange(is_closed_, true)) return;
    const std::size_t words = merge_plan_->most_rows() / 2;
    for (std::size_t first = 0; first < shape_.words; first += words) {
      merge_plan_->rows_of_words(first, first + words, rate_at(steps_done_ * schedule_.merges),
                                 merged_rows_);
      replica_.merge(*ops_, merged_rows_);
    }
  }

  double loss() {
    replica_.meet();
    const ProbeLoss own = loss_of(ops_->scores(), probes_, shape_);
    return ranks_.all_reduce(own.sum, Combine::sum) / ranks_.all_reduce(own.pairs, Combine::sum);
  }

  std::string check(double final_loss) {
    std::uint64_t hash = 0;
    bool is_finite = true;
    for (const float value : vectors_) {
      is_finite &= std::isfinite(value);
      hash = hash * 31 + reinterpret_bits<std::uint32_t>(value);
    }
    const bool differs = ranks_.first_text(std::to_string(hash)) != std::to_string(hash);
    // A few pairs cannot move the loss, but must not raise it.
    const double allowed = untrained_loss_ * (counts_.pairs > 1'000'000 ? 0.99 : 1.01);
    if (!is_finite || !(final_loss <= allowed)) {
      return fmt::format(
          "training diverged, or learnt nothing: the loss went from {:.4g} to {:.4g}; see "
          "--learning-rate",
          untrained_loss_, final_loss);
    }
    if (differs)
      return fmt::format("the model on {} differs from the first rank's", Communicator::place());
    const std::int64_t expected = sampling_.words * settings_.count("epochs");
    if (steps_done_ == steps() && counts_.words != expected)
      return fmt::format("{} words were trained, of {}", counts_.words, expected);
    return {};
  }

  void score_vectors(Outcome& outcome) const {
    add_scores(vectors(), questions_, outcome.figures);
    const double kept = sampling_.kept_words * static_cast<double>(steps_done_) /
                        static_cast<double>(schedule_.steps_per_epoch);
    if (const auto recovery = settings_.has("train")
                                  ? std::nullopt
                                  : topic_recovery(vectors(), sampling_.kept_shares, kept)) {
      outcome.figures.push_back({"topic_recovery", "1", *recovery, true});
      // Sixteen topics need some dimensions to be told apart in.
      if (*recovery < 0.8 && shape_.dimensions >= 8 && steps_done_ == steps()) {
        outcome.failed_check = fmt::format(
            "only {:.0f}% of the common words found their planted topic", 100 * *recovery);
      }
    }
    if (settings_.text("discard_model") == "no" || settings_.has("save_model")) return;
    const auto path =
        scratch_folder(settings_) / fmt::format("shakedown-{:08x}.txt", std::random_device()());
    const Stopwatch clock;
    save_model(path);
    outcome.figures.push_back({"save_seconds", "s", clock.seconds()});
    std::filesystem::remove(path);
  }

  void describe(Outcome& outcome) const {
    std::uint64_t fingerprint = 0;
    for (std::size_t i = 0; i < shape_.words; ++i)
      fingerprint =
          hash_combine(fingerprint, static_cast<std::uint64_t>(vocabulary_.count(i)) << 10 |
                                        vocabulary_.word(i).size());
    outcome.work_key = fmt::format("word2vec data={:016x} words={} vocabulary={}", fingerprint,
                                   sampling_.words, shape_.words);
    for (const char* name : {"dim", "window", "negative", "sample", "epochs", "learning_rate"})
      outcome.work_key += fmt::format(" {}={}", name, settings_.text(name));
    outcome.parameters["replicas"] = std::int64_t{replica_.count()};
    if (merge_plan_) outcome.parameters["merges"] = schedule_.steps_per_epoch * schedule_.merges;
    if (replica_.lacks_room()) outcome.flags.emplace_back(flags::no_shared_memory.name);
  }

  const Settings& settings_;
  Communicator& ranks_;
  int threads_;
  std::uint64_t seed_;
  std::vector<Questions> questions_;
  WordTable vocabulary_;
  Shape shape_;
  Sampling sampling_;
  Replica replica_;
  std::optional<TokenFile> tokens_;
  std::vector<RowPair> probes_;
  Schedule schedule_;
  std::optional<MergePlan> merge_plan_;
  std::vector<MergedRow> merged_rows_;
  std::unique_ptr<Ops> ops_;
  std::optional<Prefetcher<Tokens>> input_;
  std::int64_t steps_done_ = 0;
  bool is_closed_ = true;
  double untrained_loss_ = 0;
  Counts counts_;
  std::span<float> vectors_;
};

}  // namespace

std::unique_ptr<Trainer> make_vector_trainer(const TrainerContext& context) {
  return std::make_unique<VectorTrainer>(context);
}

}  // namespace shakedown::word2vec
