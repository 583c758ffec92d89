// The one place where loops are spread over threads.
#pragma once

#include <omp.h>

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <exception>
#include <utility>
#include <vector>

#include "kernels/portable.hpp"

namespace shakedown {

// Calls body(task, thread) for every task, each on whichever thread is free. `thread` is below
// `threads`. The first exception stops the loop and is thrown again on the calling thread.
template <class Body>
void parallel_tasks(int threads, std::size_t tasks, const Body& body) {
  if (threads == 1 || tasks <= 1) {
    for (std::size_t task = 0; task < tasks; ++task) body(task, 0);
    return;
  }
  std::atomic<std::size_t> next = 0;
  std::atomic_flag failed;
  std::exception_ptr failure;
#pragma omp parallel num_threads(threads)
  {
    try {
      for (std::size_t task = next++; task < tasks; task = next++) body(task, omp_get_thread_num());
    } catch (...) {
      next = tasks;
      if (!failed.test_and_set()) failure = std::current_exception();
    }
  }
  if (failure) std::rethrow_exception(failure);
}

// Calls body(thread) once for each thread, and always on the same one.
template <class Body>
void on_every_thread(int threads, const Body& body) {
  std::vector<std::exception_ptr> failures(static_cast<std::size_t>(threads));
#pragma omp parallel for schedule(static, 1) num_threads(threads)
  for (std::size_t thread = 0; thread < failures.size(); ++thread) {
    try {
      body(thread);
    } catch (...) {
      failures[thread] = std::current_exception();
    }
  }
  for (const std::exception_ptr& failure : failures) {
    if (failure) std::rethrow_exception(failure);
  }
}

// Calls body(begin, end, thread) for consecutive ranges of `step` items that cover `count`.
template <class Body>
void parallel_ranges(int threads, std::size_t count, std::size_t step, const Body& body) {
  parallel_tasks(threads, divide_up(count, step), [&](std::size_t task, int thread) {
    body(task * step, std::min(count, (task + 1) * step), thread);
  });
}

// A step, from `least` to `most`, that gives each thread a few ranges so that they end together.
inline std::size_t balanced_step(int threads, std::size_t count, std::size_t least,
                                 std::size_t most) {
  if (threads == 1) return most;
  return std::clamp(divide_up(count, 8 * static_cast<std::size_t>(threads)), least, most);
}

template <class Number>
void raise_to(std::atomic<Number>& most, Number value) {
  Number seen = most.load();
  while (seen < value && !most.compare_exchange_weak(seen, value)) {
  }
}

}  // namespace shakedown
