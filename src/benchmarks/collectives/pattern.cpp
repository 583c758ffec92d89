#include "benchmarks/collectives/pattern.hpp"

#include <algorithm>
#include <cstring>

#include "base/activity.hpp"
#include "kernels/random.hpp"

namespace shakedown::collectives {
namespace {

// A prime, so that data displaced by any block size shows. Repeating makes gigabytes quick to
// check.
constexpr std::size_t period = 65521;

// An element of a sum has terms from this many ranks, each up to 15. They take turns.
constexpr int terms = 8;

}  // namespace

int Pattern::value_of(int rank, std::size_t index) const {
  const auto turn = static_cast<int>(index % static_cast<std::size_t>(ranks_));
  if (rank == Expected::all_ranks) {
    int sum = 0;
    for (int i = 0; i < std::min(terms, ranks_); ++i) sum += value_of((turn + i) % ranks_, index);
    return sum;
  }
  if (is_summed_ && (rank + ranks_ - turn) % ranks_ >= terms) return 0;
  const std::uint64_t bits = random_bits(seed_ + static_cast<std::uint64_t>(rank), index);
  return 1 + static_cast<int>(bits % (is_summed_ ? 15 : 120));
}

std::vector<char> Pattern::one_period(int rank, std::size_t from, std::size_t count) const {
  count = std::min(count, period);
  std::vector<char> bytes(count * size_of(type_));
  with_type(type_, [&]<class Element>(Element) {
    for (std::size_t i = 0; i < count; ++i) {
      const auto value = element_of<Element>(value_of(rank, (from + i) % period));
      std::memcpy(&bytes[i * sizeof value], &value, sizeof value);
    }
  });
  return bytes;
}

void Pattern::repeat(const std::vector<char>& values, void* to, std::size_t bytes) {
  for (std::size_t done = 0; done < bytes; done += values.size()) {
    space_.copy(static_cast<char*>(to) + done, values.data(),
                std::min(values.size(), bytes - done));
    activity().beat();
  }
}

void Pattern::fill(void* in, std::size_t bytes, int rank) {
  repeat(one_period(rank, 0, bytes / size_of(type_)), in, bytes);
}

void Pattern::wipe(void* out, std::size_t bytes) {
  repeat(std::vector<char>(std::min<std::size_t>(bytes, 1 << 20)), out, bytes);
}

std::int64_t Pattern::count_wrong(const void* out, const Expected& part) {
  const std::size_t width = size_of(type_);
  const std::vector<char> expected = one_period(part.rank, part.from, part.count);
  std::vector<char> got(expected.size());
  std::int64_t wrong = 0;
  for (std::size_t done = 0; done < part.count; done += period) {
    const std::size_t bytes = std::min(period, part.count - done) * width;
    space_.copy(got.data(), static_cast<const char*>(out) + (part.at + done) * width, bytes);
    activity().beat();
    if (std::memcmp(got.data(), expected.data(), bytes) == 0) continue;
    for (std::size_t at = 0; at < bytes; at += width)
      wrong += std::memcmp(&got[at], &expected[at], width) == 0 ? 0 : 1;
  }
  return wrong;
}

}  // namespace shakedown::collectives
