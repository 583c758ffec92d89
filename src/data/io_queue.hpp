// Many opens and reads in flight from one thread.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "kernels/handle.hpp"

namespace shakedown {

class IoQueue : public Handle {
 public:
  struct Completion {
    void* tag;
    int result;                   // a descriptor, a number of bytes, or an errno negated
    std::int64_t file_bytes = 0;  // of an opened file
  };

  // The path and the buffer must last until the completion. A tag is the address of a struct.
  virtual void open(const char* path, int flags, void* tag) = 0;
  virtual void read(int descriptor, std::span<char> buffer, std::int64_t offset, void* tag) = 0;
  // It has no completion.
  virtual void close(int descriptor) = 0;
  // Returns when some have completed, or after wake().
  virtual void wait(std::vector<Completion>& completed) = 0;
  // From any thread.
  virtual void wake() = 0;
};

// Adds the size to the completion of an open, or makes it a failure if that is no file.
IoQueue::Completion with_file_size(IoQueue::Completion opened);

// Takes up to `depth` requests at once. Sizes are asked for and files closed on the calling thread,
// which is quickest on a local file system, but on others waits for a server.
// Null where the kernel or a container's policy forbids io_uring, or it is older than Linux 5.6.
std::unique_ptr<IoQueue> make_uring_queue(std::size_t depth);
// Plain calls, on a thread for each request in flight.
std::unique_ptr<IoQueue> make_thread_queue();

}  // namespace shakedown
