#include "mpi/courier.hpp"

namespace shakedown {

Courier::Courier(const boost::mpi::communicator& ranks, std::size_t message_bytes,
                 std::size_t inboxes)
    : ranks_(ranks, boost::mpi::comm_duplicate),
      message_bytes_(message_bytes),
      inbox_memory_(inboxes * message_bytes),
      inboxes_(inboxes) {
  for (std::size_t inbox = 0; inbox < inboxes; ++inbox) open_inbox(inbox);
}

Courier::~Courier() {
  for (MPI_Request& inbox : inboxes_) {
    MPI_Cancel(&inbox);
    MPI_Wait(&inbox, MPI_STATUS_IGNORE);
  }
}

void Courier::open_inbox(std::size_t inbox) {
  BOOST_MPI_CHECK_RESULT(MPI_Irecv,
                         (&inbox_memory_[inbox * message_bytes_], static_cast<int>(message_bytes_),
                          MPI_BYTE, MPI_ANY_SOURCE, MPI_ANY_TAG, ranks_, &inboxes_[inbox]));
}

void Courier::send(int rank, int kind, std::span<const char> bytes) {
  BOOST_MPI_CHECK_RESULT(MPI_Isend, (bytes.data(), static_cast<int>(bytes.size()), MPI_BYTE, rank,
                                     kind, ranks_, &sends_.emplace_back()));
  sending_.emplace_back(kind, bytes.data());
}

bool Courier::collect_sent(const std::function<void(int, const char*)>& sent) {
  if (sends_.empty()) return false;
  finished_.resize(sends_.size());
  int count = 0;
  BOOST_MPI_CHECK_RESULT(MPI_Testsome, (static_cast<int>(sends_.size()), sends_.data(), &count,
                                        finished_.data(), MPI_STATUSES_IGNORE));
  std::size_t kept = 0;
  for (std::size_t i = 0; i < sends_.size(); ++i) {
    if (sends_[i] == MPI_REQUEST_NULL) {
      std::apply(sent, sending_[i]);
    } else {
      sends_[kept] = sends_[i];
      sending_[kept++] = sending_[i];
    }
  }
  sends_.resize(kept);
  sending_.resize(kept);
  return count > 0;
}

// Messages take the inboxes in the order in which those were opened, and are handed on in it.
bool Courier::receive(const std::function<void(int, std::span<const char>)>& take) {
  std::size_t taken = 0;
  for (; taken < inboxes_.size(); ++taken) {
    int is_full = 0;
    MPI_Status status{};
    BOOST_MPI_CHECK_RESULT(MPI_Test, (&inboxes_[oldest_inbox_], &is_full, &status));
    if (is_full == 0) break;
    int bytes = 0;
    BOOST_MPI_CHECK_RESULT(MPI_Get_count, (&status, MPI_BYTE, &bytes));
    take(status.MPI_TAG,
         {&inbox_memory_[oldest_inbox_ * message_bytes_], static_cast<std::size_t>(bytes)});
    open_inbox(oldest_inbox_);
    oldest_inbox_ = (oldest_inbox_ + 1) % inboxes_.size();
  }
  return taken > 0;
}

void Courier::start_meeting(bool wants_to_stop) {
  stop_ = wants_to_stop ? 1 : 0;
  BOOST_MPI_CHECK_RESULT(MPI_Iallreduce,
                         (MPI_IN_PLACE, &stop_, 1, MPI_INT, MPI_MAX, ranks_, &meeting_));
}

std::optional<bool> Courier::meeting_result() {
  int is_over = 0;
  BOOST_MPI_CHECK_RESULT(MPI_Test, (&meeting_, &is_over, MPI_STATUS_IGNORE));
  if (is_over == 0) return std::nullopt;
  return stop_ != 0;
}

}  // namespace shakedown
