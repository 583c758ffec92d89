// One copy of the model, the ranks that share it, and its exchange with the other copies.
#pragma once

#include <optional>

#include "harness/trainer.hpp"
#include "kernels/host_array.hpp"
#include "kernels/word2vec/ops.hpp"
#include "mpi/node_memory.hpp"

namespace shakedown::word2vec {

class Replica {
 public:
  // Collective. The ranks of a node share one, or as many as --replicas asks; each GPU has its own.
  Replica(const TrainerContext& context, const Shape& shape);

  [[nodiscard]] int count() const { return count_; }
  // Threads of all the ranks that share this one.
  [[nodiscard]] int workers() const { return workers_; }
  // The ranks of a node would have shared one, but /dev/shm has no room.
  [[nodiscard]] bool lacks_room() const { return lacks_room_; }
  // For the CPU's operations: the model, and with several replicas as much again.
  [[nodiscard]] float* memory() {
    return shared_ ? reinterpret_cast<float*>(shared_->part_of(0)) : own_.data();
  }

  void reset(Ops& ops, std::uint64_t key);
  // Runs `meanwhile` while the changes to these rows are summed. Each rank takes some of them.
  // With nothing to run, the rows come out the same in all replicas.
  void merge(Ops& ops, std::span<const MergedRow> rows,
             const std::function<void()>& meanwhile = {});
  // Waits for the others that share it.
  void meet();

 private:
  Communicator& ranks_;
  const Shape& shape_;
  Communicator sharers_;
  Communicator counterparts_;  // the rank with the same place in each replica
  int count_ = 1;
  int workers_ = 1;
  int mergers_ = 1;  // ranks of each replica that take part: as many as the smallest has
  bool lacks_room_ = false;
  std::optional<NodeMemory> shared_;
  HostArray<float> own_;
};

}  // namespace shakedown::word2vec
