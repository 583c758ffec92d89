#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>
#include <utility>

#include "data/io_queue.hpp"

namespace shakedown {
namespace {

class ThreadQueue final : public IoQueue {
 public:
  void open(const char* path, int flags, void* tag) override {
    start([=] { return with_file_size(completion_of(::open(path, flags), tag)); });
  }

  void read(int descriptor, std::span<char> buffer, std::int64_t offset, void* tag) override {
    start([=] {
      return completion_of(::pread(descriptor, buffer.data(), buffer.size(), offset), tag);
    });
  }

  void close(int descriptor) override {
    start([=] { return completion_of(::close(descriptor), nullptr); });
  }

  void wait(std::vector<Completion>& completed) override {
    std::unique_lock lock(mutex_);
    done_.wait(lock, [&] { return std::exchange(is_woken_, false) || !completed_.empty(); });
    completed.clear();
    completed.swap(completed_);
  }

  void wake() override {
    const std::scoped_lock lock(mutex_);
    is_woken_ = true;
    done_.notify_one();
  }

 private:
  using Request = std::function<Completion()>;

  static Completion completion_of(ssize_t returned, void* tag) {
    return {tag, returned < 0 ? -errno : static_cast<int>(returned)};
  }

  void start(Request request) {
    const std::scoped_lock lock(mutex_);
    if (in_flight_ == workers_.size())
      workers_.emplace_back([this](const std::stop_token& stop) { work(stop); });
    ++in_flight_;
    requests_.push_back(std::move(request));
    asked_.notify_one();
  }

  void work(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    while (asked_.wait(lock, stop, [&] { return !requests_.empty(); })) {
      const Request request = std::move(requests_.front());
      requests_.pop_front();
      lock.unlock();
      const Completion done = request();
      lock.lock();
      --in_flight_;
      if (done.tag == nullptr) continue;
      completed_.push_back(done);
      done_.notify_one();
    }
  }

  std::mutex mutex_;
  std::condition_variable_any asked_;
  std::condition_variable done_;
  std::deque<Request> requests_;
  std::vector<Completion> completed_;
  std::size_t in_flight_ = 0;
  bool is_woken_ = false;
  std::vector<std::jthread> workers_;  // last, so that they stop before the rest is destroyed
};

}  // namespace

IoQueue::Completion with_file_size(IoQueue::Completion opened) {
  if (opened.result < 0) return opened;
  struct stat about{};
  const int error = ::fstat(opened.result, &about) != 0 ? errno
                    : S_ISDIR(about.st_mode)            ? EISDIR
                                                        : 0;
  if (error == 0) return {opened.tag, opened.result, about.st_size};
  ::close(opened.result);
  return {opened.tag, -error};
}

std::unique_ptr<IoQueue> make_thread_queue() { return std::make_unique<ThreadQueue>(); }

}  // namespace shakedown
