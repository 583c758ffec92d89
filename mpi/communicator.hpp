// The collectives that the rest of the program uses. Each keeps account of the time spent in it.
// A communicator of one rank makes no MPI call, so any thread may use one.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "base/error.hpp"
#include "kernels/collective.hpp"
#include "kernels/shared_values.hpp"

namespace boost::mpi {
class communicator;
}

namespace shakedown {

class GpuExchange;
class SharedAllReduce;
namespace device {
class Gpu;
}

// Thrown on all ranks of a communicator at once, so that they can go on together.
class AgreedError : public Error {
 public:
  explicit AgreedError(const Error& error) : Error(error) {}
};

// A rank's consecutive share of some items.
struct Share {
  std::int64_t begin = 0;
  std::int64_t end = 0;
  [[nodiscard]] std::int64_t size() const { return end - begin; }
};
Share share_of(std::int64_t count, int part, int parts);

class Communicator {
 public:
  Communicator() = default;  // this rank alone
  static Communicator world();

  [[nodiscard]] int rank() const { return rank_; }
  [[nodiscard]] int size() const { return size_; }
  [[nodiscard]] bool is_root() const { return rank_ == 0; }
  // "HOST, rank N", with the rank in the whole job.
  [[nodiscard]] static const std::string& place();

  // Time in collectives so far, waiting for other ranks included.
  [[nodiscard]] double seconds() const;

  // Counts the time that `work` spends in the collectives of `part` as this one's.
  void charge(const Communicator& part, const std::function<void()>& work);

  Communicator split(int group);
  Communicator split_by_node();

  void barrier();
  std::int64_t all_reduce(std::int64_t value, Combine how);
  double all_reduce(double value, Combine how);
  bool any(bool value) { return all_reduce(std::int64_t{value ? 1 : 0}, Combine::max) != 0; }
  // The sum over lower ranks.
  std::int64_t sum_before(std::int64_t value);

  // The trainers' all-reduce, in place. Values on a GPU need connect() first, and are reduced in
  // their stream's order.
  void all_reduce(SharedValues shared, Combine how);
  // An all-reduce or an uneven alltoall: on another thread, until finish_started() or the next
  // collective; or on a GPU's `stream`, until the former. Only the time spent waiting for it counts
  // in seconds().
  void start(const Collective& call, device::Stream* stream = nullptr);
  void finish_started();

  // Each is collective the first time, and then kept for all copies of this communicator.
  GpuExchange& connect(device::Gpu& gpu);
  SharedAllReduce& shared_all_reduce();
  // For loops that must add nothing to MPI's own time.
  [[nodiscard]] const boost::mpi::communicator& handle() const { return *handle_; }

  void broadcast(std::string& text, int root = 0);
  // By rank, on rank 0; empty elsewhere.
  std::vector<std::string> gather(const std::string& text);
  std::vector<std::string> all_gather(const std::string& text);

  // The lowest rank's text that is not empty, on every rank.
  std::string first_text(std::string text);

  // Every rank's items, one rank after another, on every rank.
  template <class T>
  std::vector<T> concatenate(const std::vector<T>& items) {
    std::vector<T> all;
    for (const std::string& bytes : all_gather(to_bytes(items))) append_bytes(bytes, all);
    return all;
  }
  // The same on rank 0 only.
  template <class T>
  std::vector<T> concatenate_on_root(const std::vector<T>& items) {
    std::vector<T> all;
    for (const std::string& bytes : gather(to_bytes(items))) append_bytes(bytes, all);
    return all;
  }

  // Sends counts[r] consecutive items to each rank r. `counts` becomes what came from each.
  template <class T>
  std::vector<T> all_to_all(std::vector<T> items, std::vector<std::int64_t>& counts) {
    static_assert(std::is_trivially_copyable_v<T>);
    if (size_ == 1) return items;
    std::vector<T> received;
    exchange(items.data(), sizeof(T), counts, [&](std::size_t count) {
      received.resize(count);
      return static_cast<void*>(received.data());
    });
    return received;
  }

  // Runs `work`, which must not communicate. If it fails on any rank, all throw an AgreedError.
  void together(const std::function<void()>& work);
  void on_root(const std::function<void()>& work);
  // The error that `work` ends with on this rank, if any.
  [[nodiscard]] std::optional<Error> attempt(const std::function<void()>& work) const;
  // Throws the lowest rank's error on all ranks, if any has one.
  void agree(const std::optional<Error>& error);
  // The same, after work of uneven length that took this rank `own_seconds`. The watchdog leaves
  // a rank alone for ten times that while it waits for slower ones, which have their own.
  void agree_patiently(const std::optional<Error>& error, double own_seconds);

  // For --inject: this rank adds a wrong value to its next sum of more than a few values.
  void corrupt_next_large_sum() { corrupt_ = true; }
  // For a trainer that makes no such sum, and plants the fault itself. True once.
  bool take_planted_fault() { return std::exchange(corrupt_, false); }

 private:
  class Waiting;
  struct Links;
  explicit Communicator(const boost::mpi::communicator& handle);

  // What runs such a call on host buffers. Asking for it may be collective.
  std::function<void(const Collective&)> host_path(Collective::Kind kind);
  void run_on_gpu(const Collective& call, device::Stream& stream, bool is_timed);
  void exchange(const void* items, std::size_t item_bytes, std::vector<std::int64_t>& counts,
                const std::function<void*(std::size_t)>& make_room);

  template <class T>
  static std::string to_bytes(const std::vector<T>& items) {
    static_assert(std::is_trivially_copyable_v<T>);
    return {reinterpret_cast<const char*>(items.data()), items.size() * sizeof(T)};
  }
  template <class T>
  static void append_bytes(const std::string& bytes, std::vector<T>& items) {
    const std::size_t before = items.size();
    items.resize(before + bytes.size() / sizeof(T));
    bytes.copy(reinterpret_cast<char*>(items.data() + before), bytes.size());
  }

  std::shared_ptr<boost::mpi::communicator> handle_;
  std::shared_ptr<Links> links_;
  int rank_ = 0;
  int size_ = 1;
  double seconds_ = 0;
  device::Stream* started_on_ = nullptr;
  bool corrupt_ = false;
};

}  // namespace shakedown
