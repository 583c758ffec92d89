// Feeders read, and send every block to the rank of its accelerator, followed by word of each batch
// that is then whole. All ranks meet at the barrier, from which feeders learn to read further.
#include <algorithm>
#include <cstring>

#include "base/activity.hpp"
#include "base/backoff.hpp"
#include "benchmarks/storage/supplies.hpp"
#include "mpi/courier.hpp"
#include "system/alarm.hpp"

namespace shakedown::storage {
namespace {

// A `batch` message names its accelerator. The batch's number follows from the order.
enum Kind : std::uint8_t { block, failed, ended, batch };

class FedSupply final : public Supply {
 public:
  FedSupply(Communicator& ranks, const Load& load, Topology topology, int threads)
      : topology_(topology),
        is_feeder_(ranks.rank() < topology.feeders),
        simulated_(topology.simulated_by(ranks.rank(), load.accelerators)),
        arrivals_(simulated_.size()),
        batches_(static_cast<std::size_t>(simulated_.size())),
        courier_(ranks.handle(), load.transfer_bytes,
                 is_feeder_
                     ? 0
                     : std::clamp<std::size_t>(load.buffer_bytes / load.transfer_bytes, 1, 16)) {
    const Share read = topology.read_by(ranks.rank(), load.accelerators);
    first_read_ = read.begin;
    for (int rank = topology.feeders; rank < topology.ranks; ++rank) {
      const Share theirs = topology.simulated_by(rank, load.accelerators);
      for (std::int64_t i = std::max(read.begin, theirs.begin); i < std::min(read.end, theirs.end);
           ++i)
        destinations_.push_back({rank, i});
    }
    ranks.together([&] {
      if (!is_feeder_) return;
      readers_.emplace(load, read, threads,
                       Readers::Listener{[this](std::int64_t accelerator, std::int64_t) {
                                           post_batch(accelerator);
                                         },
                                         [this] { post_to_all(failed); },
                                         [this](std::int64_t accelerator, std::span<char> bytes) {
                                           post({destination_of(accelerator).rank, block, bytes});
                                         }});
    });
  }

  void release(std::int64_t count) override {
    if (readers_) readers_->schedule().release(count);
  }

  std::optional<double> wait_for_batch() override {
    std::optional<double> moment;
    poll_until([&] { return has_failed_ || (moment = arrivals_.take()).has_value(); });
    return moment;
  }

  // Receiving a block takes a moment, so the last one is left free.
  void compute_until(double moment) override {
    if (simulated_.size() == 0) return;
    constexpr double margin = 200e-6;
    poll_until([&] { return monotonic_seconds() >= moment - margin; }, moment - margin);
    alarm_.wait_until(moment);
    activity().beat();
  }

  bool meet(bool wants_to_stop) override {
    courier_.start_meeting(wants_to_stop);
    std::optional<bool> stops;
    activity().set_waiting(true);
    poll_until([&] { return (stops = courier_.meeting_result()).has_value(); });
    activity().set_waiting(false);
    return *stops;
  }

  void stop() override {
    if (is_feeder_) {
      readers_->stop();
      post_to_all(ended);
      poll();
    }
    poll_until(
        [&] { return is_feeder_ ? !courier_.is_sending() : feeders_ended_ == topology_.feeders; });
  }

  ReadTally result() override { return readers_ ? readers_->result() : ReadTally{}; }
  [[nodiscard]] std::vector<double> first_moments() const override {
    return arrivals_.first_moments();
  }

 private:
  struct Destination {
    int rank;
    std::int64_t accelerator;  // the body of its `batch` messages
  };

  struct Message {
    int rank;
    Kind kind;
    std::span<const char> bytes;
  };

  [[nodiscard]] const Destination& destination_of(std::int64_t accelerator) const {
    return destinations_[static_cast<std::size_t>(accelerator - first_read_)];
  }

  // Only the main thread may call MPI, so the readers leave their messages for it.
  void post(const Message& message) {
    const std::scoped_lock lock(outbox_mutex_);
    outbox_.push_back(message);
  }

  void post_batch(std::int64_t accelerator) {
    const Destination& to = destination_of(accelerator);
    post({to.rank, batch, {reinterpret_cast<const char*>(&to.accelerator), sizeof to.accelerator}});
  }

  void post_to_all(Kind kind) {
    for (int rank = topology_.feeders; rank < topology_.ranks; ++rank) post({rank, kind, {}});
  }

  void take(int kind, std::span<const char> bytes) {
    activity().beat();
    has_failed_ |= kind == failed;
    feeders_ended_ += kind == ended ? 1 : 0;
    if (kind != batch) return;
    std::int64_t accelerator = 0;
    std::memcpy(&accelerator, bytes.data(), sizeof accelerator);
    arrivals_.record(batches_[static_cast<std::size_t>(accelerator - simulated_.begin)]++);
  }

  // Returns whether anything moved.
  bool poll() {
    if (!is_feeder_)
      return courier_.receive([&](int kind, std::span<const char> bytes) { take(kind, bytes); });
    std::vector<Message> messages;
    {
      const std::scoped_lock lock(outbox_mutex_);
      messages.swap(outbox_);
    }
    for (const Message& message : messages)
      courier_.send(message.rank, message.kind, message.bytes);
    const bool sent = courier_.collect_sent([&](int kind, const char* bytes) {
      if (kind == block) readers_->schedule().free_buffer(const_cast<char*>(bytes));
    });
    return sent || !messages.empty();
  }

  template <class Done>
  void poll_until(const Done& done, double deadline = INFINITY) {
    for (Backoff backoff; !done();) {
      if (poll()) {
        backoff = {};
      } else {
        // A transfer over sockets advances only while it is polled.
        backoff.pause(courier_.is_sending() ? 0 : std::min(100e-6, deadline - monotonic_seconds()));
      }
    }
  }

  Topology topology_;
  bool is_feeder_;
  Share simulated_;
  Alarm alarm_;
  Arrivals arrivals_;
  std::vector<std::int64_t> batches_;  // that each simulated accelerator has got
  bool has_failed_ = false;
  int feeders_ended_ = 0;
  Courier courier_;
  std::int64_t first_read_ = 0;
  std::vector<Destination> destinations_;  // of the accelerators that this rank reads for
  std::mutex outbox_mutex_;
  std::vector<Message> outbox_;
  std::optional<Readers> readers_;
};

}  // namespace

std::unique_ptr<Supply> make_fed_supply(Communicator& ranks, const Load& load, Topology topology,
                                        int threads) {
  return std::make_unique<FedSupply>(ranks, load, topology, threads);
}

}  // namespace shakedown::storage
