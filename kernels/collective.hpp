// One exchange between ranks, in terms that MPI and NCCL share.
#pragma once

#include <span>

#include "kernels/data_type.hpp"

namespace shakedown {

enum class Combine : std::uint8_t { sum, max };

struct Collective {
  enum class Kind : std::uint8_t {
    all_reduce,
    all_gather,
    reduce_scatter,
    broadcast,
    reduce,
    alltoall,
    barrier,  // a GPU needs one element of `out` for it
    messages  // point to point, all in flight together
  };
  static constexpr int nobody = -1;

  Kind kind = Kind::all_reduce;
  const void* in = nullptr;
  // In place, it is `in`; or the smaller of the two is this rank's share of the larger.
  void* out = nullptr;
  std::size_t count = 0;  // elements; of one share, where a buffer is divided among ranks
  DataType type = DataType::float32;
  Combine how = Combine::sum;
  int root = 0;

  // Messages lie one after another in both buffers.
  int to = nobody;
  int from = nobody;
  int messages = 1;

  // For an uneven alltoall: how many shares go to each rank, and how many come from it.
  std::span<const std::int64_t> sent = {};
  std::span<const std::int64_t> received = {};

  [[nodiscard]] std::size_t bytes() const { return count * size_of(type); }
  [[nodiscard]] const void* in_share(std::int64_t index) const {
    return static_cast<const char*>(in) + static_cast<std::size_t>(index) * bytes();
  }
  [[nodiscard]] void* out_share(std::int64_t index) const {
    return static_cast<char*>(out) + static_cast<std::size_t>(index) * bytes();
  }
};

}  // namespace shakedown
