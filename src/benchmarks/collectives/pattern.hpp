// The data that ranks exchange. Its sums are exact in every type, on any number of ranks.
#pragma once

#include "benchmarks/collectives/operation.hpp"
#include "kernels/device/workspace.hpp"

namespace shakedown::collectives {

class Pattern {
 public:
  Pattern(device::Workspace& space, const Operation& operation, int ranks, std::uint64_t seed)
      : space_(space),
        type_(operation.type()),
        is_summed_(operation.sums()),
        ranks_(ranks),
        seed_(seed) {}

  void fill(void* in, std::size_t bytes, int rank);
  // With a value that no result has.
  void wipe(void* out, std::size_t bytes);
  // The number of elements that are not as expected.
  std::int64_t count_wrong(const void* out, const Expected& part);

 private:
  [[nodiscard]] int value_of(int rank, std::size_t index) const;
  // The values from `from` on. They repeat after `period` elements.
  [[nodiscard]] std::vector<char> one_period(int rank, std::size_t from, std::size_t count) const;
  void repeat(const std::vector<char>& values, void* to, std::size_t bytes);

  device::Workspace& space_;
  DataType type_;
  bool is_summed_;
  int ranks_;
  std::uint64_t seed_;
};

}  // namespace shakedown::collectives
