// A GPU as the rest of the program sees it, with no CUDA header. Failures throw.
#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include "kernels/handle.hpp"

namespace shakedown::device {

struct GpuFacts {
  std::string name;
  std::string uuid;  // as nvidia-smi prints it
  std::string pci_address;
  std::size_t memory_bytes = 0;
  std::size_t cache_bytes = 0;
  std::size_t shared_bytes = 0;  // the most that a block can have
  int multiprocessors = 0;
  int capability = 0;  // 90 for sm_90
};

struct Launch {
  const void* entry;
  unsigned blocks;
  unsigned threads;
  std::size_t shared_bytes;
  const void* argument;  // copied at once
  std::size_t argument_bytes;
};

// A point in a stream.
class Event : public Handle {
 public:
  [[nodiscard]] virtual bool is_reached() = 0;
  // Both must have been reached.
  [[nodiscard]] virtual double seconds_since(const Event& earlier) const = 0;
};

// Recorded work. Its arguments are frozen; only what they point to can change between replays.
class Graph : public Handle {};

// Work runs in the order in which it is queued, some time after the call that queues it.
class Stream : public Handle {
 public:
  virtual void launch(const Launch& kernel) = 0;
  // Between any two kinds of memory. It overlaps the host's work only if host memory is pinned.
  virtual void copy(void* to, const void* from, std::size_t bytes) = 0;
  virtual void clear(void* device_memory, std::size_t bytes) = 0;
  virtual void record(Event& event) = 0;
  // Later work of this stream waits for the event; the host does not.
  virtual void follow(const Event& event) = 0;
  // Records what `work` queues here, and runs none of it.
  virtual std::unique_ptr<Graph> capture(const std::function<void()>& work) = 0;
  virtual void replay(const Graph& graph) = 0;
  // The cudaStream_t, for the libraries behind this layer.
  [[nodiscard]] virtual void* native() = 0;

  // The host waits: for all that is queued, or for an event of this stream.
  void finish();
  void finish_through(Event& event);
  // `check` runs during those waits, and throws if the work can never end.
  void watch(std::function<void()> check) { check_ = std::move(check); }

 private:
  [[nodiscard]] virtual bool is_idle() = 0;
  void wait_until(const std::function<bool()>& done);

  std::function<void()> check_;
};

enum class Memory : std::uint8_t { device, pinned };

// Any thread may use it. A stream is for one thread at a time.
class Gpu : public Handle {
 public:
  [[nodiscard]] virtual const GpuFacts& facts() const = 0;
  [[nodiscard]] virtual std::size_t free_bytes() = 0;
  virtual std::unique_ptr<Stream> make_stream() = 0;
  virtual std::unique_ptr<Event> make_event() = 0;
  // Makes it the calling thread's device, for the libraries behind this layer.
  virtual void select() = 0;

  // Uninitialised. Dropping it waits for the device.
  std::shared_ptr<void> allocate(std::size_t bytes, Memory kind);
  // Of device memory from allocate(), since the last reset.
  [[nodiscard]] std::size_t peak_bytes() const { return peak_bytes_; }
  void reset_peak_bytes() { peak_bytes_ = held_bytes_.load(); }

 private:
  virtual void* acquire(std::size_t bytes, Memory kind) = 0;
  virtual void release(void* memory, Memory kind) noexcept = 0;

  std::atomic<std::size_t> held_bytes_ = 0;
  std::atomic<std::size_t> peak_bytes_ = 0;
};

}  // namespace shakedown::device
