// What a model supplies to the training loop that all networks share.
#pragma once

#include "data/batch_feed.hpp"
#include "harness/neural/dense_weights.hpp"
#include "mpi/communicator.hpp"

namespace shakedown::neural {

// Where a network runs.
struct Site {
  nn::Ops& ops;
  Communicator& ranks;
};

// Two batches are on a device at a time: the one being trained on, and the next.
struct StagedBatch {
  std::size_t slot = 0;  // which of the two
  Batch batch;
  const float* inputs = nullptr;
  const float* labels = nullptr;

  // `shelf` is a small number of the caller's own, from 2 on.
  template <class T>
  const T* stage(nn::Ops& ops, std::size_t shelf, const std::vector<T>& values) const {
    return static_cast<const T*>(ops.stage(2 * shelf + slot, std::as_bytes(std::span(values))));
  }
};

// One batch's way through the network.
struct Turn {
  const StagedBatch& staged;
  Matrix scores;  // a row for each sample, to be given its prediction and its loss
  bool trains = false;
  float gradient_scale = 0;
  std::uint64_t dropout_key = 0;
};

// The rules of one step's updates.
struct Updates {
  nn::Update dense;
  nn::Update sparse;
};

class Network : public Handle {
 public:
  // Of one sample's training: the arithmetic, and the bytes that it writes and reads again.
  struct Cost {
    double operations;
    double memory_bytes;
  };
  [[nodiscard]] virtual Cost cost() const = 0;
  [[nodiscard]] DenseWeights& dense() { return dense_; }

  // Starts moving a batch to the device.
  void take(Site site, Batch batch, StagedBatch& staged);
  // Forwards, and if it trains, back to every linear layer's output.
  virtual void run(Site site, const Turn& turn) = 0;
  // From the last layer to the first, and starts summing each bucket of them over the ranks.
  void take_gradients(Site site, std::size_t samples);

  // The rest is for what a network has beside its linear layers.
  virtual void restart(Site /*site*/, std::uint64_t /*seed*/) {}
  virtual void stage(Site /*site*/, const StagedBatch& /*staged*/) {}
  virtual void complete_gradient(Site /*site*/, std::size_t /*layer*/, std::size_t /*samples*/) {}
  virtual void update(Site /*site*/, const StagedBatch& /*staged*/, const nn::Update& /*update*/) {}

 protected:
  DenseWeights dense_;
};

// Waits for the collectives that have been started. A GPU first ends its own work, which is not
// to count as communication.
void finish_exchanges(Site site);

}  // namespace shakedown::neural
