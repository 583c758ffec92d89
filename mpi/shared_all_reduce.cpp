#include "mpi/shared_all_reduce.hpp"

#include <algorithm>
#include <boost/mpi/collectives.hpp>
#include <cstring>

#include "kernels/combine.hpp"
#include "mpi/mpi_collective.hpp"

namespace shakedown {
namespace {

namespace mpi = boost::mpi;

// What a rank hands to one other in a step. It and its copies stay in the second cache.
constexpr std::size_t chunk_bytes = 256 << 10;
constexpr std::size_t most_mailbox_bytes = 1 << 20;
// Up to this much read from other ranks, one step in which all do all the sums is quicker than two.
constexpr std::size_t most_direct_bytes = 16 << 10;
// A result this large will not be in a cache when it is next read.
constexpr std::size_t least_uncached_bytes = 16 << 20;
// Between nodes: the least slice that is worth a message, and the most that MPI is given at once,
// since it allocates and faults in temporary buffers of that size.
constexpr std::size_t least_slice_bytes = 16 << 10;
constexpr std::size_t most_slice_bytes = 4 << 20;

Collective part_of(const Collective& call, std::size_t begin, std::size_t bytes) {
  Collective part = call;
  part.in = static_cast<const char*>(call.in) + begin;
  part.out = static_cast<char*>(call.out) + begin;
  part.count = bytes / size_of(call.type);
  return part;
}

}  // namespace

mpi::communicator ranks_of_node(const mpi::communicator& ranks) {
  MPI_Comm node = MPI_COMM_NULL;
  BOOST_MPI_CHECK_RESULT(MPI_Comm_split_type,
                         (ranks, MPI_COMM_TYPE_SHARED, ranks.rank(), MPI_INFO_NULL, &node));
  return {node, mpi::comm_take_ownership};
}

SharedAllReduce::SharedAllReduce(const mpi::communicator& ranks)
    : ranks_(ranks),
      node_(ranks_of_node(ranks)),
      local_rank_(static_cast<std::size_t>(node_.rank())),
      local_ranks_(static_cast<std::size_t>(node_.size())),
      slices_(mpi::all_reduce(ranks, local_ranks_, mpi::maximum<std::size_t>())),
      is_one_node_(node_.size() == ranks.size()),
      inputs_(local_ranks_) {
  if (local_ranks_ > 1)
    mailboxes_.emplace(node_, smaller(local_ranks_ * chunk_bytes, most_mailbox_bytes));
  const int lacks_room = mailboxes_ && mailboxes_->bytes() == 0 ? 1 : 0;
  has_window_ = mpi::all_reduce(ranks, lacks_room, mpi::maximum<int>()) == 0;
  if (is_one_node_ || !has_window_) return;

  // A rank's slices are consecutive, so they fall in different turns. All ranks keep to the order
  // of the turns, here and when they reduce, so none waits in a circle.
  const std::size_t first = first_slice_of(local_rank_);
  const std::size_t last = first_slice_of(local_rank_ + 1);
  const std::size_t turns = mpi::all_reduce(ranks, last - first, mpi::maximum<std::size_t>());
  for (std::size_t turn = 0; turn < turns; ++turn) {
    const std::size_t index = first + (turn + turns - first % turns) % turns;
    const mpi::communicator carriers =
        ranks.split(index < last ? static_cast<int>(index) : MPI_UNDEFINED);
    if (index < last) carried_.push_back({index, carriers});
  }
}

void SharedAllReduce::run(const Collective& call) {
  const std::size_t bytes = call.bytes();
  if (!has_window_ || ranks_.size() == 1) {
    run_with_mpi(call, ranks_, 0);
  } else if (!is_one_node_) {
    const std::size_t step = slices_ * most_slice_bytes;
    for (std::size_t done = 0; done < bytes; done += step) {
      reduce_between_nodes(part_of(call, done, smaller(step, bytes - done)));
    }
  } else if (bytes * (local_ranks_ - 1) <= most_direct_bytes && bytes <= mailboxes_->bytes()) {
    reduce_everywhere(call);
  } else {
    reduce_in_chunks(call);
  }
}

SharedAllReduce::Range SharedAllReduce::range_of_slices(std::size_t first, std::size_t last,
                                                        std::size_t bytes) const {
  const std::size_t slice =
      round_up(divide_up(bytes, slices_), is_one_node_ ? 64 : least_slice_bytes);
  return {smaller(first * slice, bytes), smaller(last * slice, bytes)};
}

void SharedAllReduce::reduce_everywhere(const Collective& call) {
  const std::size_t before = call.bytes() <= Mailboxes::line_bytes ? Mailboxes::line_bytes : 0;
  std::memcpy(mailboxes_->outgoing() - before, call.in, call.bytes());
  mailboxes_->post();
  for (std::size_t rank = 0; rank < local_ranks_; ++rank)
    inputs_[rank] = mailboxes_->posted_by(rank) - before;
  inputs_[local_rank_] = call.in;
  combine(call.type, call.how, inputs_, call.count, call.out);
}

std::size_t SharedAllReduce::chunk_count(std::size_t bytes) const {
  return divide_up(range_of_slices(0, divide_up(slices_, local_ranks_), bytes).size(),
                   compartment_bytes());
}

SharedAllReduce::Range SharedAllReduce::chunk_of(std::size_t rank, std::size_t chunk,
                                                 std::size_t bytes) const {
  if (chunk >= bytes) return {};  // one before the first has wrapped round
  const Range all = range_of_slices(first_slice_of(rank), first_slice_of(rank + 1), bytes);
  const std::size_t begin = smaller(all.begin + chunk * compartment_bytes(), all.end);
  return {begin, smaller(begin + compartment_bytes(), all.end)};
}

// A mailbox has a compartment for each other rank, which gets there a chunk of the slices that it
// carries, and reduces it a step later. On one node it answers with the result in the same place.
void SharedAllReduce::reduce_in_chunks(const Collective& call) {
  const std::size_t bytes = call.bytes();
  const auto* in = static_cast<const char*>(call.in);
  auto* out = static_cast<char*>(call.out);
  const bool bypass_cache = in != out && bytes >= least_uncached_bytes;
  const std::size_t posts = chunk_count(bytes) + (is_one_node_ ? 1 : 0);
  for (std::size_t step = 0; step <= posts; ++step) {
    reduce_own_chunk(call, chunk_of(local_rank_, step - 1, bytes), bypass_cache);
    for (std::size_t rank = 0; rank < local_ranks_; ++rank) {
      if (rank == local_rank_) continue;
      char* box = mailboxes_->outgoing() + rank * compartment_bytes();
      const Range sent = chunk_of(rank, step, bytes);
      const Range answered = is_one_node_ ? chunk_of(rank, step - 2, bytes) : Range{};
      const std::size_t both = smaller(sent.size(), answered.size());
      if (both > 0) hand_over(in + sent.begin, box, both, out + answered.begin, bypass_cache);
      std::memcpy(out + answered.begin + both, box + both, answered.size() - both);
      std::memcpy(box + both, in + sent.begin + both, sent.size() - both);
    }
    if (step < posts) mailboxes_->post();
  }
}

void SharedAllReduce::reduce_own_chunk(const Collective& call, Range own, bool bypass_cache) {
  if (own.size() == 0) return;
  const Collective part = part_of(call, own.begin, own.size());
  const auto from = [&](std::size_t rank) {
    return mailboxes_->posted_by(rank) + local_rank_ * compartment_bytes();
  };
  if (is_one_node_ && local_ranks_ == 2) {
    combine_both_ways(call.type, call.how, part.in, from(1 - local_rank_), own.size(), part.out,
                      bypass_cache);
    return;
  }
  for (std::size_t rank = 0; rank < local_ranks_; ++rank)
    inputs_[rank] = rank == local_rank_ ? part.in : from(rank);
  combine(call.type, call.how, inputs_, part.count, part.out);
  for (std::size_t rank = 0; rank < local_ranks_ && is_one_node_; ++rank) {
    if (rank != local_rank_) std::memcpy(from(rank), part.out, own.size());
  }
}

void SharedAllReduce::gather_in_chunks(const Collective& call) {
  auto* out = static_cast<char*>(call.out);
  for (std::size_t chunk = 0; chunk < chunk_count(call.bytes()); ++chunk) {
    const Range own = chunk_of(local_rank_, chunk, call.bytes());
    std::memcpy(mailboxes_->outgoing(), out + own.begin, own.size());
    mailboxes_->post();
    // Each rank starts with its neighbour, so that they do not all read from the same one at once.
    for (std::size_t apart = 1; apart < local_ranks_; ++apart) {
      const std::size_t rank = (local_rank_ + apart) % local_ranks_;
      const Range theirs = chunk_of(rank, chunk, call.bytes());
      std::memcpy(out + theirs.begin, mailboxes_->posted_by(rank), theirs.size());
    }
  }
}

void SharedAllReduce::reduce_between_nodes(const Collective& piece) {
  if (mailboxes_) reduce_in_chunks(piece);
  for (const Slice& slice : carried_) {
    const Range range = range_of_slices(slice.index, slice.index + 1, piece.bytes());
    Collective part = part_of(piece, range.begin, range.size());
    if (mailboxes_) part.in = part.out;
    if (part.count > 0) run_with_mpi(part, slice.carriers, 0);
  }
  if (mailboxes_) gather_in_chunks(piece);
}

}  // namespace shakedown
