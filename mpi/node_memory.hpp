// Memory that the ranks of one node share, from an MPI window.
#pragma once

#include <mpi.h>

#include <cstddef>

namespace shakedown {

class NodeMemory {
 public:
  // Running out of /dev/shm is a bus error, not a failed call, so ask first.
  static std::size_t free_bytes();

  // Collective over `node`. Each rank adds a part of its own, which starts on a page.
  NodeMemory(MPI_Comm node, std::size_t own_bytes);
  NodeMemory(const NodeMemory&) = delete;
  NodeMemory& operator=(const NodeMemory&) = delete;
  ~NodeMemory();

  [[nodiscard]] char* part_of(int rank) const;
  // Collective: every rank then sees what any had written.
  void synchronise() const;

 private:
  MPI_Comm node_;
  MPI_Win window_ = MPI_WIN_NULL;
};

}  // namespace shakedown
