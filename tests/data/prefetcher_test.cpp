#include "data/prefetcher.hpp"

#include <gtest/gtest.h>

#include <atomic>

namespace shakedown {
namespace {

using Numbers = Prefetcher<int>;

TEST(Prefetcher, KeepsTheOrderAndStaysWithinItsDepth) {
  std::atomic<int> claimed = 0;
  Numbers numbers(
      [&]() -> Numbers::Task {
        if (claimed == 500) return {};
        return [number = claimed++] {
          std::this_thread::sleep_for(std::chrono::microseconds(number % 7 * 20));
          return number;
        };
      },
      4, 6);
  for (int expected = 0; expected < 500; ++expected) {
    ASSERT_EQ(numbers.next(), expected);
    ASSERT_LE(claimed, expected + 1 + 6);
  }
  EXPECT_FALSE(numbers.next());
  EXPECT_GT(numbers.wait_seconds(), 0);
}

TEST(Prefetcher, ThrowsInTurnAndStopsWhenDropped) {
  int claimed = 0;
  Numbers numbers(
      [&]() -> Numbers::Task {
        if (claimed == 2) throw std::runtime_error("source");
        return
            [number = claimed++] { return number == 1 ? throw std::logic_error("task") : number; };
      },
      2, 4);
  EXPECT_EQ(numbers.next(), 0);
  EXPECT_THROW(numbers.next(), std::logic_error);
  EXPECT_THROW(numbers.next(), std::runtime_error);
  for (int attempt = 0; attempt < 50; ++attempt) {
    Numbers endless([] { return [] { return 1; }; }, 8, 2);
    EXPECT_EQ(endless.next(), 1);
    std::this_thread::sleep_for(std::chrono::milliseconds(1));  // until the workers all wait
  }
}

TEST(Prefetcher, BeginsNothingWhileItIsHeld) {
  std::atomic<int> begun = 0;
  Prefetcher<int> items([&]() -> Prefetcher<int>::Task { return [i = begun++] { return i; }; }, 1,
                        1);
  while (!items.is_ready()) std::this_thread::yield();
  items.hold(true);
  EXPECT_EQ(items.next(), 0);
  std::this_thread::sleep_for(std::chrono::milliseconds(20));
  EXPECT_EQ(begun, 1);
  EXPECT_GT(items.full_seconds(), 0);
  items.hold(false);
  EXPECT_EQ(items.next(), 1);
}

}  // namespace
}  // namespace shakedown
