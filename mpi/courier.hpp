// Streams of blocks between ranks, and meetings of them all, for code that must never block.
#pragma once

#include <boost/mpi/communicator.hpp>
#include <functional>
#include <optional>
#include <span>

#include "kernels/host_array.hpp"

namespace shakedown {

class Courier {
 public:
  // Collective. A rank that is to receive gives the largest message's size and room for several.
  Courier(const boost::mpi::communicator& ranks, std::size_t message_bytes, std::size_t inboxes);
  Courier(const Courier&) = delete;
  Courier& operator=(const Courier&) = delete;
  // All that was sent to this rank must have been received.
  ~Courier();

  // The bytes must last until collect_sent() has given them back.
  void send(int rank, int kind, std::span<const char> bytes);
  // Calls sent(kind, bytes) for each message that has left. Returns whether any had.
  bool collect_sent(const std::function<void(int, const char*)>& sent);
  [[nodiscard]] bool is_sending() const { return !sends_.empty(); }

  // Calls take(kind, bytes) for each message that has arrived, those of one sender in their order.
  bool receive(const std::function<void(int, std::span<const char>)>& take);

  void start_meeting(bool wants_to_stop);
  // Whether any rank wants to stop; nothing until all have come.
  std::optional<bool> meeting_result();

 private:
  void open_inbox(std::size_t inbox);

  boost::mpi::communicator ranks_;
  std::size_t message_bytes_;
  HostArray<char> inbox_memory_;
  std::vector<MPI_Request> inboxes_;
  std::size_t oldest_inbox_ = 0;
  std::vector<MPI_Request> sends_;
  std::vector<std::pair<int, const char*>> sending_;
  std::vector<int> finished_;
  MPI_Request meeting_ = MPI_REQUEST_NULL;
  int stop_ = 0;
};

}  // namespace shakedown
