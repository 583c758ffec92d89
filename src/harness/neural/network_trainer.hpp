// Data-parallel training of a network. Reading, moving a batch to the device, and training overlap;
// gradients are summed over ranks in buckets while earlier layers' are still being computed.
#pragma once

#include <array>

#include "harness/neural/optimiser.hpp"
#include "harness/neural/settings.hpp"

namespace shakedown::neural {

// Of this rank's samples in some batches.
struct Scores {
  std::vector<float> predictions;
  std::vector<float> labels;
  std::vector<float> reference;
  double all_samples = 0;
  double mean_loss = 0;  // over all ranks
};

class NetworkTrainer : public Trainer {
 public:
  [[nodiscard]] Work work() const final;
  void restart() final;
  double step() final;
  [[nodiscard]] double input_wait_seconds() const final;
  [[nodiscard]] Effort effort() const final;
  void conclude(Outcome& outcome) final;
  void save_model(const std::filesystem::path& path) const final;

 protected:
  struct Course {
    std::int64_t steps;
    std::string quality;
    bool higher_is_better;
    double batch_bytes;  // on a rank
  };

  explicit NetworkTrainer(const TrainerContext& context);
  // The last thing that a constructor does. The network is built in the arena.
  void begin(const Course& course, const std::function<std::unique_ptr<Network>(Arena&)>& build);
  // The first thing that a destructor does, since the readers use what it destroys.
  void end() { feed_.reset(); }

  Scores score(BatchSource source);
  [[nodiscard]] Site site() const { return {*ops_, context_.ranks}; }
  [[nodiscard]] double samples_trained() const { return samples_; }
  [[nodiscard]] std::int64_t steps_trained() const { return steps_; }

  // From the first batch, without end.
  virtual BatchSource training_batches() = 0;
  // Adds the model's own figures, details, checks, and the start of the work key.
  virtual void describe(Outcome& outcome) = 0;
  // On all ranks; only the first has a file.
  virtual void save_more(hdf5::Object* file) const = 0;

 private:
  void take_next_batch(Communicator& ranks);
  bool take_next_batch_early();
  std::vector<float> download_scores(std::size_t samples);
  double probe_loss();
  std::string check();

  TrainerContext context_;
  Arithmetic arithmetic_;
  std::unique_ptr<nn::Ops> ops_;
  Arena arena_;
  std::unique_ptr<Network> network_;
  Course course_{};
  Matrix scores_;  // after one row whose first place says that a gradient overflowed
  double untrained_loss_ = 0;

  Optimiser optimiser_;
  std::array<StagedBatch, 2> staged_;
  std::int64_t steps_ = 0;
  double samples_ = 0;
  bool has_diverged_ = false;
  double first_wait_seconds_ = 0;
  double transfer_seconds_ = 0;
  double reader_wait_seconds_ = 0;
  std::unique_ptr<BatchFeed> feed_;
};

}  // namespace shakedown::neural
