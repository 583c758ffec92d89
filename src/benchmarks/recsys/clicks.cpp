#include "benchmarks/recsys/clicks.hpp"

#include <cmath>
#include <limits>

#include "benchmarks/recsys/generator.hpp"
#include "harness/neural/settings.hpp"
#include "kernels/elementary.hpp"

namespace shakedown::recsys {
namespace {

constexpr std::int64_t start_rows = 131072;
constexpr std::int64_t usual_test_rows = 16384;

std::uint64_t fingerprint_of(const std::vector<Example>& examples) {
  std::uint64_t hash = 0;
  for (const Example& example : examples) {
    hash = hash_combine(hash, example.label > 0 ? 1 : 0);
    for (const float count : example.counts)
      hash = hash_combine(hash, reinterpret_bits<std::uint32_t>(count));
    for (const std::uint32_t key : example.keys) hash = hash_combine(hash, key);
  }
  return hash;
}

}  // namespace

Clicks::Clicks(const Settings& settings, int ranks)
    : settings_(settings),
      ranks_(ranks),
      batch_(static_cast<std::int64_t>(neural::global_batch(settings, ranks))) {
  std::vector kinds{KeyMap::Kind::deep};
  if (settings.text("model") == "wdl") kinds.push_back(KeyMap::Kind::wide);
  const auto rows_to_test = [&](std::int64_t usual) {
    return settings.has("test_rows") ? settings.count("test_rows") : usual;
  };
  if (!settings.has("train")) {
    for (const KeyMap::Kind kind : kinds) maps_.emplace_back(kind, settings);
    test_rows_ = rows_to_test(usual_test_rows);
    steps_ = settings.count("steps");
    fingerprint_ = fingerprint_of(open_training()(256, 0, 1).decode_own());
    return;
  }
  const LogStart start = read_log_start(settings.text("train"), start_rows);
  for (const KeyMap::Kind kind : kinds) maps_.emplace_back(kind, settings, start);
  fingerprint_ = fingerprint_of(start.examples);
  start_bytes_ = static_cast<double>(start.examples.size() * sizeof(Example));
  const std::int64_t rows = std::llround(start.estimated_total);
  if (settings.has("test")) {
    fingerprint_ = hash_combine(
        fingerprint_, fingerprint_of(read_log_start(settings.text("test"), 1024).examples));
    test_rows_ = rows_to_test(std::numeric_limits<std::int64_t>::max());
  } else {
    held_out_ = test_rows_ =
        rows_to_test(std::min(4 * usual_test_rows, divide_up<std::int64_t>(rows, 10)));
    if (held_out_ >= rows) {
      throw input_error("{} has too few examples to keep {} for testing; give --test",
                        settings.text("train"), held_out_);
    }
  }
  steps_ = settings.has("steps") ? settings.count("steps") : divide_up(rows - held_out_, batch_);
}

double Clicks::batch_bytes() const {
  constexpr double of_a_sample = sizeof(float) * (dense_count + 2 + 1.5 * slot_count);
  return of_a_sample * static_cast<double>(neural::local_batch(settings_, ranks_));
}

ExampleReader Clicks::open_training() const {
  if (!settings_.has("train")) return generate_examples(settings_, 0);
  ExampleReader reader = open_click_log(settings_.text("train"));
  for (std::int64_t left = held_out_; left > 0; left -= 4096)
    reader(std::min<std::int64_t>(left, 4096), 0, 1);
  return reader;
}

Prefetcher<Batch>::Task Clicks::task_for(Stretch stretch, int rank) const {
  return [this, stretch = std::move(stretch), rank] {
    const std::vector<Example> examples = stretch.decode_own();
    Batch batch;
    batch.all_rows = static_cast<std::size_t>(stretch.examples);
    batch.first_row = static_cast<std::size_t>(share_of(stretch.examples, rank, ranks_).begin);
    batch.inputs.reserve(examples.size() * dense_count);
    for (const Example& example : examples) {
      batch.inputs.insert(batch.inputs.end(), example.counts.begin(), example.counts.end());
      batch.labels.push_back(example.label);
      batch.reference.push_back(example.true_logit);
    }
    for (float& count : batch.inputs) count = logarithm(1 + larger(count, 0.0F));
    for (const KeyMap& map : maps_) batch.keys.push_back(map.keys_of(examples, ranks_));
    return batch;
  };
}

BatchSource Clicks::training_batches(int rank) const {
  return [this, rank, reader = ExampleReader()]() mutable {
    Stretch stretch = reader ? reader(batch_, rank, ranks_) : Stretch{};
    if (stretch.examples == 0) {
      reader = open_training();
      stretch = reader(batch_, rank, ranks_);
    }
    if (stretch.examples == 0)
      throw input_error("{}: no examples are left to train on", settings_.text("train"));
    return task_for(std::move(stretch), rank);
  };
}

BatchSource Clicks::test_batches(int rank) const {
  return [this, rank, reader = ExampleReader(),
          left = test_rows_]() mutable -> Prefetcher<Batch>::Task {
    if (left == 0) return {};
    if (!reader) {
      reader = settings_.has("train")
                   ? open_click_log(settings_.text(settings_.has("test") ? "test" : "train"))
                   : generate_examples(settings_, 1);
    }
    Stretch stretch = reader(std::min(left, batch_), rank, ranks_);
    if (stretch.examples == 0) return {};
    left -= stretch.examples;
    return task_for(std::move(stretch), rank);
  };
}

}  // namespace shakedown::recsys
