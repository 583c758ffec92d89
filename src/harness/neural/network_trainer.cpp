#include "harness/neural/network_trainer.hpp"

#include <cmath>

#include "base/output_file.hpp"

namespace shakedown::neural {
namespace {

constexpr std::size_t score_columns = 2;

double summed_loss(const std::vector<float>& scores) {
  double sum = 0;
  for (std::size_t i = score_columns + 1; i < scores.size(); i += score_columns) sum += scores[i];
  return sum;
}

}  // namespace

NetworkTrainer::NetworkTrainer(const TrainerContext& context)
    : context_(context),
      arithmetic_(agree_on_arithmetic(context)),
      ops_(make_ops(context, arithmetic_)),
      arena_(arithmetic_, ops_.get()),
      optimiser_(context.settings, arithmetic_) {
  staged_[1].slot = 1;
}

void NetworkTrainer::begin(const Course& course,
                           const std::function<std::unique_ptr<Network>(Arena&)>& build) {
  course_ = course;
  context_.ranks.together([&] {
    network_ = build(arena_);
    scores_ =
        arena_.gapless(1 + local_batch(context_.settings, context_.ranks.size()), score_columns);
  });
  try {
    restart();
    untrained_loss_ = probe_loss();
  } catch (...) {
    end();
    throw;
  }
}

Trainer::Work NetworkTrainer::work() const {
  const Settings& settings = context_.settings;
  const std::int64_t evaluations = settings.has("stop_at") ? 25 : 1;
  return {.steps = course_.steps,
          .samples_per_step = steps_ == 0 ? 0 : samples_ / static_cast<double>(steps_),
          .quality = course_.quality,
          .higher_is_better = course_.higher_is_better,
          .evaluation_interval = settings.has("evaluate_every")
                                     ? settings.count("evaluate_every")
                                     : divide_up(course_.steps, evaluations),
          .saves_together = true};
}

void NetworkTrainer::restart() {
  const auto seed = static_cast<std::uint64_t>(context_.settings.count("seed"));
  network_->dense().restart(*ops_, hash_combine(seed, 1));
  network_->restart(site(), hash_combine(seed, 2));
  ops_->workspace().finish();
  optimiser_ = Optimiser(context_.settings, arithmetic_);
  const Feeding feeding = feeding_of(context_.settings, context_.threads, course_.batch_bytes);
  feed_.reset();
  feed_ = std::make_unique<BatchFeed>(training_batches(), feeding.together, feeding.workers);
  steps_ = 0;
  take_next_batch(context_.ranks);
  feed_->hold(true);
  first_wait_seconds_ = feed_->wait_seconds();
  samples_ = transfer_seconds_ = reader_wait_seconds_ = 0;
  has_diverged_ = false;
}

// For step `steps_`, counted from 0.
void NetworkTrainer::take_next_batch(Communicator& ranks) {
  Batch batch;
  ranks.together([&] { batch = feed_->next().value(); });
  ops_->count_idling([&] {
    network_->take({*ops_, ranks}, std::move(batch), staged_[static_cast<std::size_t>(steps_ % 2)]);
  });
}

// While the GPUs are still busy, so this is not communication. If any rank's batch is late, all
// wait for it once they are not.
bool NetworkTrainer::take_next_batch_early() {
  if (context_.gpu == nullptr) return false;
  Communicator untimed = context_.ranks;
  if (untimed.any(!feed_->is_ready())) return false;
  take_next_batch(untimed);
  return true;
}

std::vector<float> NetworkTrainer::download_scores(std::size_t samples) {
  std::vector<float> scores((1 + samples) * score_columns);
  ops_->workspace().copy(scores.data(), scores_.data, scores.size() * sizeof(float));
  return scores;
}

double NetworkTrainer::step() {
  if (context_.ranks.take_planted_fault()) optimiser_.go_uphill();
  feed_->hold(false);
  const double full_before = feed_->full_seconds();
  const StagedBatch& staged = staged_[static_cast<std::size_t>(steps_ % 2)];
  const auto all_rows = static_cast<double>(staged.batch.all_rows);
  const auto seed = static_cast<std::uint64_t>(context_.settings.count("seed"));
  ops_->await_staged();
  network_->run(site(), {staged, scores_.from(1), true,
                         static_cast<float>(optimiser_.loss_scale() / all_rows),
                         random_bits(hash_combine(seed, 3), static_cast<std::uint64_t>(steps_++))});
  network_->take_gradients(site(), staged.batch.rows());
  const bool has_next = take_next_batch_early();
  finish_exchanges(site());

  float* overflowed = arithmetic_ == Arithmetic::fp16 ? scores_.floats() : nullptr;
  if (overflowed != nullptr) network_->dense().find_overflow(*ops_, overflowed);
  const Updates updates = optimiser_.next(overflowed);
  network_->dense().update(*ops_, updates.dense);
  network_->update(site(), staged, updates.sparse);
  const std::vector<float> scores = download_scores(staged.batch.rows());
  optimiser_.advance(scores[0] != 0);
  if (!has_next) take_next_batch(context_.ranks);

  transfer_seconds_ += ops_->idle_seconds();
  samples_ += all_rows;
  reader_wait_seconds_ += feed_->full_seconds() - full_before;
  const double loss = context_.ranks.all_reduce(summed_loss(scores), Combine::sum) / all_rows;
  has_diverged_ |= !std::isfinite(loss);
  return loss;
}

Scores NetworkTrainer::score(BatchSource source) {
  feed_->hold(true);
  const Feeding feeding = feeding_of(context_.settings, context_.threads, course_.batch_bytes);
  BatchFeed feed(std::move(source), feeding.together, feeding.workers);
  StagedBatch& spare = staged_[static_cast<std::size_t>((steps_ + 1) % 2)];
  Scores all;
  for (;;) {
    std::optional<Batch> batch;
    context_.ranks.together([&] { batch = feed.next(); });
    if (!batch) break;
    network_->take(site(), std::move(*batch), spare);
    ops_->await_staged();
    network_->run(site(), {spare, scores_.from(1)});
    const std::vector<float> scores = download_scores(spare.batch.rows());
    for (std::size_t row = 1; row <= spare.batch.rows(); ++row)
      all.predictions.push_back(scores[row * score_columns]);
    std::ranges::copy(spare.batch.labels, std::back_inserter(all.labels));
    std::ranges::copy(spare.batch.reference, std::back_inserter(all.reference));
    all.all_samples += static_cast<double>(spare.batch.all_rows);
    all.mean_loss += summed_loss(scores);
  }
  all.mean_loss = context_.ranks.all_reduce(all.mean_loss, Combine::sum) / all.all_samples;
  return all;
}

// On the first batches of the training, without dropout.
double NetworkTrainer::probe_loss() {
  constexpr std::size_t least_samples = 256;
  auto left = divide_up(least_samples, global_batch(context_.settings, context_.ranks.size()));
  const auto first_batches = [&, source = training_batches()]() -> Prefetcher<Batch>::Task {
    if (left == 0) return {};
    --left;
    return source();
  };
  return score(first_batches).mean_loss;
}

double NetworkTrainer::input_wait_seconds() const {
  return feed_->wait_seconds() - first_wait_seconds_;
}

Trainer::Effort NetworkTrainer::effort() const {
  const Network::Cost cost = network_->cost();
  const double passes = context_.settings.text("optimiser") == "adam" ? 8 : 4;
  const double of_updates = passes * sizeof(float) * context_.ranks.size() *
                            static_cast<double>(network_->dense().parameters());
  return {cost.operations * samples_,
          cost.memory_bytes * samples_ + of_updates * static_cast<double>(steps_)};
}

std::string NetworkTrainer::check() {
  constexpr std::int64_t steps_to_learn = 20;  // the first few may overshoot
  if (has_diverged_) return "training diverged; lower --learning-rate";
  std::uint64_t hash = 0;
  for (const float weight : network_->dense().download(*ops_))
    hash = hash_combine(hash, reinterpret_bits<std::uint32_t>(weight));
  std::string first_hash = std::to_string(hash);
  context_.ranks.broadcast(first_hash);
  const double loss = probe_loss();
  if (first_hash != std::to_string(hash))
    return fmt::format("the model on {} differs from the first rank's", Communicator::place());
  if (!std::isfinite(loss) || (steps_ >= steps_to_learn && loss >= untrained_loss_)) {
    return fmt::format("the loss on the first batches is {:.6g}, and was {:.6g} before training",
                       loss, untrained_loss_);
  }
  return {};
}

void NetworkTrainer::conclude(Outcome& outcome) {
  const std::string failure = check();
  describe(outcome);
  if (!failure.empty()) outcome.failed_check = failure;
  const auto most = [&](double own) { return context_.ranks.all_reduce(own, Combine::max); };
  outcome.figures.push_back({"reader_wait_seconds", "s", most(reader_wait_seconds_)});
  outcome.figures.push_back({"transfer_wait_seconds", "s", most(transfer_seconds_)});
  outcome.figures.push_back(
      {"dense_parameters", "1", static_cast<double>(network_->dense().parameters())});
  if (arithmetic_ == Arithmetic::fp16) {
    outcome.figures.push_back(
        {"skipped_steps", "1", static_cast<double>(optimiser_.skipped_steps())});
  }
  outcome.parameters["precision"] = name_of(arithmetic_);
  outcome.parameters["steps"] = course_.steps;
  outcome.details["matrix_kernels"] = ops_->matrix_library();
  outcome.work_key += fmt::format(
      " batch={} steps={}", global_batch(context_.settings, context_.ranks.size()), course_.steps);
  for (const char* name :
       {"optimiser", "learning_rate", "warmup_steps", "decay_start", "decay_steps"})
    outcome.work_key += fmt::format(" {}={}", name, context_.settings.text(name));
}

void NetworkTrainer::save_model(const std::filesystem::path& path) const {
  std::optional<OutputFile> output;
  std::optional<hdf5::Object> file;
  context_.ranks.on_root([&] {
    file = hdf5::Object::create_on_disk(output.emplace(path).temporary());
    network_->dense().save(*ops_, *file);
  });
  save_more(file ? &*file : nullptr);
  context_.ranks.on_root([&] {
    file->flush();
    file.reset();
    output->commit();
  });
}

}  // namespace shakedown::neural
