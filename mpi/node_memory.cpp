#include "mpi/node_memory.hpp"

#include <boost/mpi/exception.hpp>
#include <filesystem>

namespace shakedown {
namespace {

constexpr std::size_t page = 4096;

}  // namespace

std::size_t NodeMemory::free_bytes() {
  std::error_code kept_elsewhere;  // and then the largest number is given
  return std::filesystem::space("/dev/shm", kept_elsewhere).available;
}

NodeMemory::NodeMemory(MPI_Comm node, std::size_t own_bytes) : node_(node) {
  void* own = nullptr;
  BOOST_MPI_CHECK_RESULT(MPI_Win_allocate_shared,
                         (static_cast<MPI_Aint>(own_bytes + page), 1, MPI_INFO_NULL, node,
                          static_cast<void*>(&own), &window_));
  // One epoch for the window's life, within which ranks load and store as threads do.
  BOOST_MPI_CHECK_RESULT(MPI_Win_lock_all, (MPI_MODE_NOCHECK, window_));
}

// Freeing waits for the other ranks, which after an error may never come.
NodeMemory::~NodeMemory() {
  if (std::uncaught_exceptions() > 0) return;
  MPI_Win_unlock_all(window_);
  MPI_Win_free(&window_);
}

char* NodeMemory::part_of(int rank) const {
  MPI_Aint size = 0;
  int unit = 0;
  char* start = nullptr;
  BOOST_MPI_CHECK_RESULT(MPI_Win_shared_query,
                         (window_, rank, &size, &unit, static_cast<void*>(&start)));
  return start + (page - reinterpret_cast<std::uintptr_t>(start) % page) % page;
}

void NodeMemory::synchronise() const {
  BOOST_MPI_CHECK_RESULT(MPI_Win_sync, (window_));
  BOOST_MPI_CHECK_RESULT(MPI_Barrier, (node_));
  BOOST_MPI_CHECK_RESULT(MPI_Win_sync, (window_));
}

}  // namespace shakedown
