#include <fcntl.h>
#include <liburing.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include <array>

#include "base/error.hpp"
#include "data/io_queue.hpp"

namespace shakedown {
namespace {

class UringQueue final : public IoQueue {
 public:
  explicit UringQueue(std::size_t depth) {
    // Completions then wait for this thread's next call, and do not interrupt it. Linux 5.19.
    for (const unsigned flags :
         {IORING_SETUP_CLAMP | IORING_SETUP_COOP_TASKRUN, IORING_SETUP_CLAMP}) {
      is_open_ =
          is_open_ || io_uring_queue_init(static_cast<unsigned>(depth + 1), &ring_, flags) == 0;
    }
    // What cannot be done at once goes to the kernel's workers, by default only four for each CPU.
    most_workers_.fill(static_cast<unsigned>(depth + 1));
  }

  ~UringQueue() override {
    if (is_open_) io_uring_queue_exit(&ring_);
    ::close(bell_);
  }

  [[nodiscard]] bool works() const {
    return is_open_ && bell_ >= 0 && (ring_.features & IORING_FEAT_RW_CUR_POS) != 0;
  }

  void open(const char* path, int flags, void* tag) override {
    io_uring_sqe* entry = next_entry();
    io_uring_prep_openat(entry, AT_FDCWD, path, flags, 0);
    io_uring_sqe_set_data64(entry, reinterpret_cast<std::uintptr_t>(tag) | opening);
  }

  void read(int descriptor, std::span<char> buffer, std::int64_t offset, void* tag) override {
    io_uring_sqe* entry = next_entry();
    io_uring_prep_read(entry, descriptor, buffer.data(), static_cast<unsigned>(buffer.size()),
                       static_cast<std::uint64_t>(offset));
    io_uring_sqe_set_data(entry, tag);
  }

  void close(int descriptor) override { ::close(descriptor); }

  void wait(std::vector<Completion>& completed) override {
    // The limit is the calling thread's. Kernels before 5.15 refuse, and keep their own.
    if (!std::exchange(has_waited_, true))
      io_uring_register_iowq_max_workers(&ring_, most_workers_.data());
    if (!std::exchange(is_listening_, true)) {
      io_uring_sqe* entry = next_entry();
      io_uring_prep_poll_add(entry, bell_, POLLIN);
      io_uring_sqe_set_data(entry, this);
    }
    check(io_uring_submit_and_wait(&ring_, 1));
    completed.clear();
    for (io_uring_cqe* done = nullptr; io_uring_peek_cqe(&ring_, &done) == 0;
         io_uring_cqe_seen(&ring_, done)) {
      if (io_uring_cqe_get_data(done) == this) {
        eventfd_t rings = 0;
        ::eventfd_read(bell_, &rings);
        is_listening_ = false;
      } else {
        const bool is_opening = (done->user_data & opening) != 0;
        const Completion one{static_cast<char*>(io_uring_cqe_get_data(done)) - (is_opening ? 1 : 0),
                             done->res};
        completed.push_back(is_opening ? with_file_size(one) : one);
      }
    }
  }

  void wake() override { ::eventfd_write(bell_, 1); }

 private:
  static constexpr std::uintptr_t opening = 1;  // a bit that no tag has

  static void check(int result) {
    if (result >= 0 || result == -EINTR || result == -EAGAIN || result == -EBUSY) return;
    throw run_error("io_uring failed: {}", std::generic_category().message(-result));
  }

  io_uring_sqe* next_entry() {
    io_uring_sqe* entry = nullptr;
    while ((entry = io_uring_get_sqe(&ring_)) == nullptr) check(io_uring_submit(&ring_));
    return entry;
  }

  io_uring ring_{};
  int bell_ = ::eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
  std::array<unsigned, 2> most_workers_{};
  bool is_open_ = false;
  bool is_listening_ = false;
  bool has_waited_ = false;
};

}  // namespace

std::unique_ptr<IoQueue> make_uring_queue(std::size_t depth) {
  auto queue = std::make_unique<UringQueue>(depth);
  if (!queue->works()) return nullptr;
  return queue;
}

}  // namespace shakedown
