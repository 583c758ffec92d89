#include "benchmarks/storage/trial.hpp"

#include "benchmarks/storage/rules.hpp"
#include "data/raw_file.hpp"
#include "harness/progress.hpp"
#include "kernels/parallel.hpp"
#include "system/usage.hpp"

namespace shakedown::storage {
namespace {

// Each rank drops what it is about to read, so every node's cache is dealt with, and without root.
void evict(const Load& load, Share accelerators, int threads) {
  const std::int64_t each = load.files_of_accelerator();
  parallel_tasks(blocking_io_threads(threads), static_cast<std::size_t>(accelerators.size() * each),
                 [&](std::size_t task, int) {
                   const auto index = static_cast<std::int64_t>(task);
                   RawFile::open(load.data->path_of(
                                     load.file_of(accelerators.begin + index / each, index % each)),
                                 false)
                       .evict();
                 });
}

void add_epoch(Trial& trial, Communicator& ranks, const Load& load, std::int64_t simulated,
               const StepTimes& times, std::vector<double> first_moments, const ReadTally& tally) {
  first_moments.resize(static_cast<std::size_t>(simulated), times.start);
  double utilisations = 0;
  for (const double moment : first_moments)
    utilisations +=
        utilisation_of(load.steps, load.step_seconds, times.seconds, moment - times.start);
  const double seconds = ranks.all_reduce(times.seconds, Combine::max);
  const auto bytes = static_cast<double>(ranks.all_reduce(tally.bytes, Combine::sum));
  const double compute_seconds = static_cast<double>(load.steps) * load.step_seconds;
  trial.utilisation.push_back(ranks.all_reduce(utilisations, Combine::sum) /
                              static_cast<double>(load.accelerators));
  trial.samples_per_second.push_back(
      samples_per_second_of(load.steps, load.accelerators, load.batch, seconds));
  trial.bytes_per_second.push_back(bytes / seconds);
  trial.delivery.push_back(std::min(
      1.0,
      compute_seconds / std::max(1e-9, ranks.all_reduce(times.last_batch_seconds, Combine::max))));
  trial.seconds += seconds;
  trial.bytes += bytes;
  trial.tally.add(tally);
  trial.reading_thread_seconds += tally.busiest_thread_seconds;

  const std::vector<Figure> own{
      {"epoch_seconds", "s", times.seconds},
      {"utilisation", "1", simulated > 0 ? utilisations / static_cast<double>(simulated) : NAN},
      {"samples_per_second", "1/s",
       samples_per_second_of(load.steps, simulated, load.batch, times.seconds)},
      {"input_wait_seconds", "s", times.wait_seconds},
      {"bytes_read", "B", static_cast<double>(tally.bytes)},
      {"p50_read_seconds", "s", tally.reads.percentile(0.5)},
      {"p99_read_seconds", "s", tally.reads.percentile(0.99)}};
  trial.by_epoch.resize(own.size());
  for (std::size_t i = 0; i < own.size(); ++i) {
    trial.by_epoch[i].name = own[i].name;
    trial.by_epoch[i].unit = own[i].unit;
    trial.by_epoch[i].values.push_back(own[i].value);
  }
}

}  // namespace

Trial run_trial(Context& context, Load load, std::int64_t epochs, const std::string& name) {
  Communicator& ranks = context.ranks;
  const Topology topology{ranks.size(), static_cast<int>(context.settings.count("feeders"))};
  // No two epochs of a job have the same order, so none finds the last one's files in a cache.
  static std::uint64_t epochs_run = 0;
  Trial trial;
  for (std::int64_t epoch = 1; epoch <= epochs; ++epoch) {
    load.shuffle_key =
        hash_combine(static_cast<std::uint64_t>(context.settings.count("seed")), epochs_run++);
    if (load.io == Io::buffered) {
      context.progress.enter("dropping the cache");
      ranks.together(
          [&] { evict(load, topology.read_by(ranks.rank(), load.accelerators), context.threads); });
    }
    context.progress.enter(
        epochs > 1 ? fmt::format("{}, epoch {} of {}", name, epoch, epochs) : name, load.steps);
    const bool is_fed = topology.feeders > 0 && load.io != Io::none;
    const std::unique_ptr<Supply> supply =
        (is_fed ? make_fed_supply : make_own_supply)(ranks, load, topology, context.threads);
    trial.cache.start();
    supply->meet(false);
    const double cpu_before = cpu_seconds();
    const StepTimes times = run_steps(*supply, load.steps, load.step_seconds, &context.progress);
    supply->stop();
    trial.cpu_seconds += ranks.all_reduce(cpu_seconds() - cpu_before, Combine::sum);

    ReadTally tally;
    ranks.together([&] { tally = supply->result(); });
    if (times.steps < load.steps) throw AgreedError(Error(ExitStatus::interrupted, "interrupted"));
    trial.cache.stop(tally.bytes);
    add_epoch(trial, ranks, load, topology.simulated_by(ranks.rank(), load.accelerators).size(),
              times, supply->first_moments(), tally);
  }
  return trial;
}

}  // namespace shakedown::storage
