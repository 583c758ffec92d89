// An embedding table, split over ranks by row. A rank asks for each distinct row of its samples
// once, and sends back one summed gradient for it.
#pragma once

#include "benchmarks/recsys/key_map.hpp"
#include "harness/neural/network.hpp"

namespace shakedown::recsys {

using neural::Matrix;
using neural::Site;
using neural::StagedBatch;

class EmbeddingTable {
 public:
  enum class Rule : std::uint8_t { descend, local_adam, global_adam };
  struct Plan {
    const KeyMap& map;
    std::size_t index;  // among a batch's keys
    std::size_t width;
    Rule rule;
    float bound;  // of the first values; 0 for one over the root of each slot's rows
  };

  EmbeddingTable(neural::Arena& arena, const Plan& plan, int ranks);

  // Of the buffers that grow with a batch of `samples`, and which are not in the arena.
  [[nodiscard]] double exchange_bytes(std::size_t samples) const;

  // This rank's rows.
  [[nodiscard]] Matrix weights() const { return table_.weights; }

  void restart(Site site, std::uint64_t seed);
  // Tells the owners what this batch will need.
  void stage(Site site, const StagedBatch& staged);
  // Both start an exchange, for finish_exchanges().
  nn::Embedded fetch(Site site, const StagedBatch& staged);
  void return_gradient(Site site, const StagedBatch& staged, Matrix by_sample);
  void update(Site site, const StagedBatch& staged, const nn::Update& update);

  // A dataset for each slot, named `prefix`.SLOT.weight. Only the first rank has a file.
  void save(Site site, hdf5::Object* file, const std::string& prefix) const;

 private:
  // What the ranks have asked of this one, for one staged batch.
  struct Requests {
    std::vector<std::int64_t> counts;  // by rank
    std::vector<std::uint32_t> rows;
    std::vector<std::uint32_t> distinct;  // among them all
    std::vector<std::uint32_t> places;    // of `rows` in `distinct`
    struct {
      const std::uint32_t* own_places;
      const std::uint32_t* rows;
      const std::uint32_t* distinct;
      const std::uint32_t* places;
    } staged{};
  };

  class Room {
   public:
    Matrix for_rows(Site site, std::size_t rows, std::size_t width);

   private:
    std::shared_ptr<void> memory_;
    std::size_t bytes_ = 0;
  };

  [[nodiscard]] Share own_rows(std::size_t first, std::size_t end, int rank) const;
  void exchange(Site site, Matrix from, std::span<const std::int64_t> sent, Matrix to,
                std::span<const std::int64_t> received) const;

  Plan plan_;
  std::size_t ranks_;
  std::size_t sweep_rows_;
  nn::Trained table_;
  Matrix no_gradient_;
  std::array<Requests, 2> requests_;
  Room vectors_;
  Room gradients_;
  Room served_;  // the rows that this rank sends out, and then their gradients
  Room merged_;
};

}  // namespace shakedown::recsys
