#include "tests/support/emulator/stream.hpp"

#include <sanitizer/asan_interface.h>

#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <stdexcept>

#include "base/stopwatch.hpp"
#include "tests/support/emulator/simt.hpp"

namespace shakedown::emulator {
namespace {

using device::Memory;

constexpr std::align_val_t alignment{256};

struct Allocation {
  std::size_t bytes;
  Memory kind;
};

struct Device {
  std::recursive_mutex mutex;
  std::map<const char*, Allocation> allocations;
  std::set<Stream*> streams;
  int running = 0;  // streams, one within another
  Stopwatch clock;

  void poison(bool poisoned) const {
    for (const auto& [start, allocation] : allocations) {
      if (allocation.kind != Memory::device) continue;
      (poisoned ? __asan_poison_memory_region : __asan_unpoison_memory_region)(start,
                                                                               allocation.bytes);
    }
  }

  bool holds(const void* address) {
    const std::scoped_lock lock(mutex);
    auto found = allocations.upper_bound(static_cast<const char*>(address));
    if (found == allocations.begin()) return false;
    --found;
    return address < found->first + found->second.bytes && found->second.kind == Memory::device;
  }
};

Device& the_device() {
  static auto& only = *new Device;
  return only;
}

// CUDA forbids some calls to a thread while it captures, on whichever stream.
thread_local bool thread_captures = false;

// One recording of an event.
struct Mark {
  Stream* stream;
  std::optional<double> seconds;

  void reach() {
    if (!seconds) stream->run_until([&] { return seconds.has_value(); });
  }
};

struct Event final : device::Event {
  std::shared_ptr<Mark> mark;

  bool is_reached() override {
    if (mark) mark->reach();
    return true;
  }
  [[nodiscard]] double seconds_since(const device::Event& earlier) const override {
    return mark->seconds.value() - static_cast<const Event&>(earlier).mark->seconds.value();
  }
};

struct Graph final : device::Graph {
  std::vector<Stream::Work> recorded;
};

}  // namespace

Stream::Stream(const device::GpuFacts& facts) : facts_(facts) {
  const std::scoped_lock lock(the_device().mutex);
  the_device().streams.insert(this);
}

Stream::~Stream() {
  const std::scoped_lock lock(the_device().mutex);
  run_until([] { return false; });
  the_device().streams.erase(this);
}

void Stream::queue(Work work) {
  const std::scoped_lock lock(the_device().mutex);
  if (is_capturing()) {
    recording_->push_back(std::move(work));
  } else {
    queued_.push_back(std::move(work));
  }
}

void Stream::run_until(const std::function<bool()>& done) {
  Device& gpu = the_device();
  const std::scoped_lock lock(gpu.mutex);
  if (queued_.empty()) return;
  if (gpu.running++ == 0) gpu.poison(false);
  while (!queued_.empty() && !done()) {
    const Work work = std::move(queued_.front());
    queued_.pop_front();
    work();
  }
  if (--gpu.running == 0) gpu.poison(true);
}

bool Stream::is_idle() {
  if (thread_captures) throw std::runtime_error("emulator: a wait during a graph's capture");
  run_until([] { return false; });
  return true;
}

void Stream::launch(const device::Launch& kernel) {
  if (kernel.blocks == 0 || kernel.blocks >> 31 != 0 || kernel.threads > 1024 ||
      kernel.shared_bytes > facts_.shared_bytes || kernel.argument_bytes > 4096) {
    throw std::runtime_error("emulator: a launch that a GPU would refuse");
  }
  const auto* argument = static_cast<const char*>(kernel.argument);
  queue([kernel, frozen = std::vector(argument, argument + kernel.argument_bytes)] {
    device::Launch launch = kernel;
    launch.argument = frozen.data();
    run_grid(launch);
  });
}

// Ordinary host memory may be read or written at any time until the stream has been waited for.
void Stream::copy(void* to, const void* from, std::size_t bytes) {
  if (bytes > 0) queue([=] { std::memcpy(to, from, bytes); });
}

void Stream::clear(void* device_memory, std::size_t bytes) {
  if (bytes == 0) return;
  require_device_memory(device_memory);
  queue([=] { std::memset(device_memory, 0, bytes); });
}

void Stream::record(device::Event& event) {
  if (is_capturing()) throw std::runtime_error("emulator: events in a graph are not emulated");
  const auto mark = std::make_shared<Mark>(Mark{this, {}});
  static_cast<Event&>(event).mark = mark;
  queue([mark] { mark->seconds = the_device().clock.seconds(); });
}

void Stream::follow(const device::Event& event) {
  if (is_capturing()) throw std::runtime_error("emulator: events in a graph are not emulated");
  if (const auto& mark = static_cast<const Event&>(event).mark) queue([mark] { mark->reach(); });
}

std::unique_ptr<device::Graph> Stream::capture(const std::function<void()>& work) {
  auto graph = std::make_unique<Graph>();
  recording_ = &graph->recorded;
  thread_captures = true;
  const std::shared_ptr<void> ends_capture(nullptr, [&](void*) {
    recording_ = nullptr;
    thread_captures = false;
  });
  work();
  return graph;
}

void Stream::replay(const device::Graph& graph) {
  for (const Work& work : static_cast<const Graph&>(graph).recorded) queue(work);
}

std::unique_ptr<device::Event> make_event() { return std::make_unique<Event>(); }

void* allocate(std::size_t bytes, Memory kind) {
  if (thread_captures) throw std::runtime_error("emulator: an allocation during a graph's capture");
  const std::scoped_lock lock(the_device().mutex);
  void* memory = std::memset(::operator new(bytes, alignment), 0xA5, bytes);
  the_device().allocations[static_cast<const char*>(memory)] = {bytes, kind};
  the_device().poison(true);
  return memory;
}

void release(void* memory) {
  const std::scoped_lock lock(the_device().mutex);
  for (Stream* stream : the_device().streams) stream->run_until([] { return false; });
  const auto freed = the_device().allocations.extract(static_cast<const char*>(memory));
  __asan_unpoison_memory_region(memory, freed.mapped().bytes);
  ::operator delete(memory, alignment);
}

void require_device_memory(const void* address) {
  if (!the_device().holds(address)) {
    throw std::runtime_error("emulator: a host pointer where device memory is needed");
  }
}

}  // namespace shakedown::emulator
