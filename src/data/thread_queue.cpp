#include <fcntl.h>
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
    start({[=] { return ::open(path, flags); }, tag});
  }

  void read(int descriptor, std::span<char> buffer, std::int64_t offset, void* tag) override {
    start({[=] {
             return static_cast<int>(::pread(descriptor, buffer.data(), buffer.size(), offset));
           },
           tag});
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
  struct Request {
    std::function<int()> call;
    void* tag;
  };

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
      const int returned = request.call();
      const int result = returned < 0 ? -errno : returned;
      lock.lock();
      --in_flight_;
      completed_.push_back({request.tag, result});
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

std::unique_ptr<IoQueue> make_thread_queue() { return std::make_unique<ThreadQueue>(); }

}  // namespace shakedown
