#include "tests/support/emulator/simt.hpp"

#include <boost/context/fiber.hpp>
#include <boost/context/protected_fixedsize_stack.hpp>
#include <cstdio>
#include <deque>
#include <numeric>
#include <random>
#include <span>
#include <vector>

namespace shakedown::emulator {
namespace {

using boost::context::fiber;

enum class State : std::uint8_t { at_barrier, in_exchange, done };

struct Thread {
  fiber own;
  fiber scheduler;
  State state = State::done;
  std::uint64_t given = 0;
  unsigned source = 0;
  WarpAnswer answer{};

  void pause(State reason) {
    state = reason;
    scheduler = std::move(scheduler).resume();
  }
};

[[noreturn]] void fail(const char* fault) {
  std::fprintf(stderr, "emulator: %s\n", fault);
  std::abort();
}

// Making a fiber takes system calls, so they are made once and never end.
class Multiprocessor {
 public:
  void run(const device::Launch& launch) {
    launch_ = launch;
    while (threads_.size() < launch.threads) add_thread();
    gridDim.x = launch.blocks;
    blockDim.x = launch.threads;
    std::vector<unsigned> blocks(launch.blocks);
    std::iota(blocks.begin(), blocks.end(), 0U);
    std::ranges::shuffle(blocks, chance_);
    shared_ =
        std::vector<unsigned char>(launch.shared_bytes);  // of the exact size, for the sanitizer
    for (const unsigned block : blocks) {
      blockIdx.x = block;
      std::ranges::fill(shared_, 0xA5);
      run_block();
    }
  }

  Thread& current() { return threads_[threadIdx.x]; }
  void* shared() { return shared_.data(); }

 private:
  void add_thread() {
    Thread& thread = threads_.emplace_back();
    thread.own = fiber(std::allocator_arg, boost::context::protected_fixedsize_stack(128 << 10),
                       [this, &thread](fiber&& scheduler) -> fiber {
                         thread.scheduler = std::move(scheduler);
                         while (true) {
                           reinterpret_cast<void (*)(const void*)>(
                               const_cast<void*>(launch_.entry))(launch_.argument);
                           thread.pause(State::done);
                         }
                       });
  }

  // A warp runs as far as it can before the next one starts, as is most likely to show a race.
  void run_block() {
    std::vector<unsigned> warps((launch_.threads + 31) / 32);
    std::iota(warps.begin(), warps.end(), 0U);
    for (unsigned done = 0; done < launch_.threads;) {
      std::ranges::shuffle(warps, chance_);
      for (const unsigned warp : warps)
        run_warp(32 * warp, std::min(32U, launch_.threads - 32 * warp));
      done = count(0, launch_.threads, State::done);
      if (done > 0 && done < launch_.threads)
        fail("some threads ended while others wait at a barrier");
    }
  }

  void run_warp(unsigned first, unsigned lanes) {
    while (true) {
      // An odd stride visits all 32 lanes.
      const auto stride = static_cast<unsigned>(chance_()) | 1U;
      for (unsigned i = 0, lane = stride >> 8; i < 32; ++i, lane += stride) {
        if (lane % 32 >= lanes) continue;
        threadIdx.x = first + lane % 32;
        current().own = std::move(current().own).resume();
      }
      const unsigned exchanging = count(first, lanes, State::in_exchange);
      if (exchanging == 0) return;
      if (exchanging < 32) fail("only some lanes of a warp reached an exchange");
      unsigned ballot = 0;
      for (unsigned lane = 0; lane < 32; ++lane)
        ballot |= (threads_[first + lane].given != 0 ? 1U : 0U) << lane;
      for (unsigned lane = 0; lane < 32; ++lane) {
        Thread& thread = threads_[first + lane];
        thread.answer = {threads_[first + thread.source].given, ballot};
      }
    }
  }

  [[nodiscard]] unsigned count(unsigned first, unsigned threads, State state) const {
    return static_cast<unsigned>(std::ranges::count(
        threads_.begin() + first, threads_.begin() + first + threads, state, &Thread::state));
  }

  device::Launch launch_{};
  std::deque<Thread> threads_;
  std::vector<unsigned char> shared_;
  std::minstd_rand chance_;
};

Multiprocessor& multiprocessor() {
  static auto& only = *new Multiprocessor;
  return only;
}

}  // namespace

void run_grid(const device::Launch& launch) { multiprocessor().run(launch); }

void wait_for_block() { multiprocessor().current().pause(State::at_barrier); }

WarpAnswer exchange_in_warp(unsigned mask, std::uint64_t value, unsigned source) {
  if (mask != ~0U) fail("exchanges within part of a warp are not emulated");
  Thread& thread = multiprocessor().current();
  thread.given = value;
  thread.source = source;
  thread.pause(State::in_exchange);
  return thread.answer;
}

}  // namespace shakedown::emulator

void* shakedown::device::shared_start() { return emulator::multiprocessor().shared(); }
