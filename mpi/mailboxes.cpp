#include "mpi/mailboxes.hpp"

#include <hwy/cache_control.h>

#include <boost/mpi/collectives.hpp>
#include <boost/mpi/communicator.hpp>
#include <cstring>

#include "base/backoff.hpp"
#include "kernels/portable.hpp"

namespace shakedown {
namespace {

constexpr std::size_t page = 4096;

// MPI's own traffic needs shared memory too.
std::size_t affordable_bytes(std::size_t wanted, std::size_t ranks) {
  const std::size_t each = NodeMemory::free_bytes() / 4 / ranks / 2;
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
  memory_.emplace(node, used);
  for (std::size_t rank = 0; rank < starts_.size(); ++rank)
    starts_[rank] = memory_->part_of(static_cast<int>(rank));
  std::memset(starts_[rank_], 0, used);  // by its writer, so that it lies in that NUMA node
  memory_->synchronise();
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
