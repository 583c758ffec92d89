#include "benchmarks/storage/search.hpp"

#include <algorithm>

namespace shakedown::storage {

Found search(std::int64_t limit, double target, const std::function<Attempt(std::int64_t)>& attempt,
             const std::function<Attempt(std::int64_t)>& confirm) {
  std::int64_t holds = 0;
  std::int64_t fails = limit + 1;
  const auto estimate = [&](const Attempt& failed) {
    return static_cast<std::int64_t>(failed.fed / target);
  };
  for (std::int64_t count = 1; fails - holds > 1;) {
    const Attempt tried = attempt(count);
    // One hiccup of the storage would otherwise put a false ceiling on the whole search.
    const bool does_hold =
        tried.holds || (estimate(tried) >= count * 4 / 5 && attempt(count).holds);
    (does_hold ? holds : fails) = count;
    count = fails > limit ? std::min(2 * count, limit) : holds + (fails - holds) / 2;
  }
  for (std::int64_t count = std::max<std::int64_t>(holds, 1);;) {
    const Attempt whole = confirm(count);
    if (whole.holds) return {count, count == limit};
    if (count == 1) return {};
    count = std::clamp<std::int64_t>(estimate(whole), (count + 1) / 2, count - 1);
  }
}

}  // namespace shakedown::storage
