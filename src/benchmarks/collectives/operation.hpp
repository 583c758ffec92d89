// One operation at one size: its buffers, its calls, and how its bandwidth is counted.
#pragma once

#include <optional>

#include "harness/parameters.hpp"
#include "kernels/collective.hpp"

namespace shakedown::collectives {

std::vector<std::string> operation_names();
std::vector<std::string> type_names();

// A stretch of a rank's output, and where its elements must have come from.
struct Expected {
  static constexpr int all_ranks = -1;
  std::size_t at;
  std::size_t count;
  int rank;          // or the sum over all
  std::size_t from;  // in that rank's input
};

// Where a rank's input and output start in a single buffer, in bytes.
struct Overlay {
  std::size_t in;
  std::size_t out;
};

class Operation {
 public:
  // Throws if it cannot run on that many ranks.
  Operation(const Settings& settings, int ranks);

  [[nodiscard]] DataType type() const { return type_; }
  // The `size` and `count` columns of nccl-tests.
  [[nodiscard]] std::size_t bytes() const { return share_bytes() * (is_divided() ? ranks() : 1); }
  [[nodiscard]] std::size_t count() const { return count_; }
  // Bus bandwidth over algorithm bandwidth.
  [[nodiscard]] double bus_factor() const;

  [[nodiscard]] std::size_t in_bytes() const;
  [[nodiscard]] std::size_t out_bytes() const;
  [[nodiscard]] bool is_divided() const;
  [[nodiscard]] bool sums() const;
  [[nodiscard]] bool has_root() const;
  [[nodiscard]] bool is_between_two() const;
  [[nodiscard]] int peer() const { return peer_; }

  // What `rank` does in one iteration; nothing if it takes no part.
  [[nodiscard]] std::vector<Collective> calls(int rank, const void* in, void* out) const;
  // Operations in an iteration: two for a round trip, or a window of messages.
  [[nodiscard]] int per_iteration() const;
  // Nothing if it has no in-place form. MPI and NCCL differ on where a scattered sum goes.
  [[nodiscard]] std::optional<Overlay> in_place(int rank, bool is_mpi) const;
  [[nodiscard]] std::vector<Expected> expected(int rank) const;

 private:
  enum class Name : std::uint8_t {
    all_reduce,
    all_gather,
    reduce_scatter,
    broadcast,
    reduce,
    alltoall,
    barrier,
    sendrecv,
    latency,
    bandwidth
  };

  [[nodiscard]] std::size_t ranks() const { return static_cast<std::size_t>(ranks_); }
  [[nodiscard]] std::size_t share_bytes() const { return count_ * size_of(type_); }
  [[nodiscard]] std::size_t window() const;

  Name name_;
  DataType type_;
  int ranks_;
  int root_;
  int peer_;
  std::size_t count_;
};

}  // namespace shakedown::collectives
