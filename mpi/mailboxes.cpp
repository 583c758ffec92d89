#include "mpi/mailboxes.hpp"

#include <hwy/cache_control.h>

#include <boost/mpi/collectives.hpp>
#include <boost/mpi/communicator.hpp>
#include <cstring>
#include <filesystem>

#include "base/backoff.hpp"
#include "kernels/portable.hpp"

namespace shakedown {
namespace {

constexpr std::size_t page = 4096;

// Running out of /dev/shm is a bus error, not a failed call, and MPI's own traffic needs it too.
std::size_t affordable_bytes(std::size_t wanted, std::size_t ranks) {
  std::error_code elsewhere;
  const std::uintmax_t free = std::filesystem::space("/dev/shm", elsewhere).available;
  if (elsewhere) return wanted;
  const std::size_t each = free / 4 / ranks / 2;
  return smaller(wanted, (each - smaller(each, page)) / page * page);
}

}  // namespace

Mailboxes::Mailboxes(MPI_Comm node, std::size_t wanted_bytes) : node_(node) {
  const boost::mpi::communicator ranks(node, boost::mpi::comm_attach);
  rank_ = static_cast<std::size_t>(ranks.rank());
  starts_.resize(static_cast<std::size_t>(ranks.size()));
  bytes_ = boost::mpi::all_reduce(ranks, affordable_bytes(wanted_bytes, starts_.size()),
                                  boost::mpi::minimum<std::size_t>());
  if (bytes_ < line * starts_.size()) {
    bytes_ = 0;
    return;
  }
  const std::size_t used = 2 * (2 * line + bytes_);
  void* own = nullptr;
  BOOST_MPI_CHECK_RESULT(MPI_Win_allocate_shared,
                         (static_cast<MPI_Aint>(used + page), 1, MPI_INFO_NULL, node,
                          static_cast<void*>(&own), &window_));
  for (std::size_t rank = 0; rank < starts_.size(); ++rank) {
    MPI_Aint size = 0;
    int unit = 0;
    char* start = nullptr;
    BOOST_MPI_CHECK_RESULT(MPI_Win_shared_query, (window_, static_cast<int>(rank), &size, &unit,
                                                  static_cast<void*>(&start)));
    starts_[rank] = start + (page - reinterpret_cast<std::uintptr_t>(start) % page) % page;
  }
  // One epoch for the window's life. Within it, the atomics of post() order the loads and stores.
  BOOST_MPI_CHECK_RESULT(MPI_Win_lock_all, (MPI_MODE_NOCHECK, window_));
  std::memset(starts_[rank_], 0, used);  // by its writer, so that it lies in that NUMA node
  BOOST_MPI_CHECK_RESULT(MPI_Win_sync, (window_));
  ranks.barrier();
  BOOST_MPI_CHECK_RESULT(MPI_Win_sync, (window_));
}

// Freeing waits for the other ranks, which after an error may never come.
Mailboxes::~Mailboxes() {
  if (window_ == MPI_WIN_NULL || std::uncaught_exceptions() > 0) return;
  MPI_Win_unlock_all(window_);
  MPI_Win_free(&window_);
}

// It first spins for about as long as a system call takes.
void Mailboxes::wait_for(std::size_t rank) const {
  for (int spins = 0; spins < 100; ++spins) {
    hwy::Pause();
    if (has_posted(rank)) return;
  }
  for (const Backoff backoff; !has_posted(rank); backoff.pause()) {
    if (!backoff.is_long()) continue;
    // The other rank may be held up by a message of ours that MPI has yet to finish sending.
    int ignored = 0;
    BOOST_MPI_CHECK_RESULT(MPI_Iprobe,
                           (MPI_ANY_SOURCE, MPI_ANY_TAG, node_, &ignored, MPI_STATUS_IGNORE));
  }
}

}  // namespace shakedown
