// Memory that the ranks of one node share, and the lockstep in which they use it. In each step a
// rank fills its own mailbox and posts it; until its next post it may then read everyone's, and
// write an answer there, which the owner finds when it next fills that mailbox.
#pragma once

#include <mpi.h>

#include <atomic>
#include <cstdint>
#include <optional>
#include <vector>

#include "mpi/node_memory.hpp"

namespace shakedown {

class Mailboxes {
 public:
  // Collective over `node`. They get as much of `wanted_bytes` each as shared memory has room for.
  Mailboxes(MPI_Comm node, std::size_t wanted_bytes);

  // Of each; 0 if there was no room at all.
  [[nodiscard]] std::size_t bytes() const { return bytes_; }

  // Both are aligned to a cache line. The `line_bytes` before them may be used too: those travel
  // in the same line as the post itself.
  [[nodiscard]] char* outgoing() const { return box(rank_, step_ + 1) + line; }
  [[nodiscard]] char* posted_by(std::size_t rank) const { return box(rank, step_) + line; }
  static constexpr std::size_t line_bytes = 48;

  // Returns once all have posted.
  void post() {
    ++step_;
    step_of(rank_).store(step_, std::memory_order_release);
    for (std::size_t rank = 0; rank < starts_.size(); ++rank) {
      if (!has_posted(rank)) wait_for(rank);
    }
  }

 private:
  static constexpr std::size_t line = 64;

  // A rank has two, for alternate steps. It cannot be two steps ahead of a reader.
  [[nodiscard]] char* box(std::size_t rank, std::uint64_t step) const {
    return starts_[rank] + step % 2 * (2 * line + bytes_);
  }
  [[nodiscard]] std::atomic_ref<std::uint64_t> step_of(std::size_t rank) const {
    return std::atomic_ref(*reinterpret_cast<std::uint64_t*>(box(rank, step_)));
  }
  [[nodiscard]] bool has_posted(std::size_t rank) const {
    return step_of(rank).load(std::memory_order_acquire) == step_;
  }
  void wait_for(std::size_t rank) const;

  MPI_Comm node_;
  std::optional<NodeMemory> memory_;
  std::size_t rank_ = 0;
  std::size_t bytes_ = 0;
  std::uint64_t step_ = 0;
  std::vector<char*> starts_;
};

}  // namespace shakedown
