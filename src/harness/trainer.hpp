// What a training benchmark supplies. The harness owns warm-up, clocks, instances and stopping.
#pragma once

#include <memory>

#include "harness/benchmark.hpp"

namespace shakedown {

// One instance's share of the job. It may be set up and trained away from the main thread.
struct TrainerContext {
  const Settings& settings;
  Communicator& ranks;
  int threads;
  double memory_bytes;
  device::Gpu* gpu;  // null unless it trains on one
};

// Constructing one is the set-up: reading or generating data, and preparing it.
class Trainer {
 public:
  Trainer() = default;
  Trainer(const Trainer&) = delete;
  Trainer& operator=(const Trainer&) = delete;
  virtual ~Trainer() = default;

  struct Work {
    std::int64_t steps;
    double samples_per_step;  // on all ranks together
    std::string quality;      // the name of what step() returns
    bool higher_is_better;
    std::string sample_name = "samples";
    // If it is not 0, step() returns the training loss, and evaluate() gives the quality after
    // every so many steps, and the last.
    std::int64_t evaluation_interval = 0;
    bool saves_together = false;  // all its ranks call save_model(), not only the first
  };
  [[nodiscard]] virtual Work work() const = 0;

  // Back to the untrained model, after the warm-up.
  virtual void restart() = 0;
  // One whole step. Returns the model's quality, the same on all ranks.
  virtual double step() = 0;
  virtual double evaluate() { return 0; }
  // Time that steps have spent waiting for data, since the restart.
  [[nodiscard]] virtual double input_wait_seconds() const { return 0; }

  // Of all steps since the restart, on all ranks together: the arithmetic that the algorithm asks
  // for, and the bytes that it reads and writes outside the tables that stay in a cache.
  struct Effort {
    double operations = 0;
    double memory_bytes = 0;
  };
  [[nodiscard]] virtual Effort effort() const = 0;

  // Untimed: checks the model, and adds its figures, work key and details.
  virtual void conclude(Outcome& outcome) = 0;
  virtual void save_model(const std::filesystem::path& path) const = 0;
};

struct TrainerDeclaration {
  Benchmark benchmark;  // with its own parameters, the footprint of one instance, and no `run`
  std::function<std::unique_ptr<Trainer>(const TrainerContext&)> make;
};

// Adds the parameters that all trainers have, and the training loop.
Benchmark make_training_benchmark(TrainerDeclaration declaration);

// Drops the parameters of the source that is not in use, and refuses those that were given.
void keep_one_source(Settings& settings, std::initializer_list<const char*> of_generator,
                     std::initializer_list<const char*> of_files);

// The size of the whole job: under weak scaling, `count` is what each rank gets.
std::int64_t scaled_count(const Settings& settings, std::int64_t count, int ranks);

}  // namespace shakedown
