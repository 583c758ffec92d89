// The trainers' all-reduce of host buffers: through shared memory within a node, and through MPI
// between nodes, where every rank of a node carries a slice. All ranks get the same bits.
#pragma once

#include <boost/mpi/communicator.hpp>
#include <optional>

#include "kernels/collective.hpp"
#include "mpi/mailboxes.hpp"

namespace shakedown {

class SharedAllReduce {
 public:
  // Collective.
  explicit SharedAllReduce(const boost::mpi::communicator& ranks);

  // False if some node has no room in shared memory. MPI then does all the work.
  [[nodiscard]] bool has_window() const { return has_window_; }

  void run(const Collective& call);

 private:
  // A buffer is cut into as many slices as the fullest node has ranks. On each node, one rank
  // carries a slice, and those ranks reduce it between them.
  struct Slice {
    std::size_t index;
    boost::mpi::communicator carriers;
  };

  // Bytes of the buffer.
  struct Range {
    std::size_t begin = 0;
    std::size_t end = 0;
    [[nodiscard]] std::size_t size() const { return end - begin; }
  };

  [[nodiscard]] std::size_t first_slice_of(std::size_t rank) const {
    return rank * slices_ / local_ranks_;
  }
  [[nodiscard]] Range range_of_slices(std::size_t first, std::size_t last, std::size_t bytes) const;

  void reduce_everywhere(const Collective& call);
  [[nodiscard]] std::size_t compartment_bytes() const {
    return mailboxes_->bytes() / local_ranks_ / 64 * 64;
  }
  [[nodiscard]] std::size_t chunk_count(std::size_t bytes) const;
  // Of the slices that `rank` carries. Empty past the last chunk, and before the first.
  [[nodiscard]] Range chunk_of(std::size_t rank, std::size_t chunk, std::size_t bytes) const;
  void reduce_in_chunks(const Collective& call);
  void reduce_own_chunk(const Collective& call, Range own, bool bypass_cache);
  void gather_in_chunks(const Collective& call);
  void reduce_between_nodes(const Collective& piece);

  boost::mpi::communicator ranks_;
  boost::mpi::communicator node_;
  std::size_t local_rank_;
  std::size_t local_ranks_;
  std::size_t slices_;
  bool is_one_node_;
  bool has_window_ = true;
  std::optional<Mailboxes> mailboxes_;  // none on a node with one rank
  std::vector<Slice> carried_;
  std::vector<const void*> inputs_;
};

// The ranks of `ranks` that are on this node.
boost::mpi::communicator ranks_of_node(const boost::mpi::communicator& ranks);

}  // namespace shakedown
