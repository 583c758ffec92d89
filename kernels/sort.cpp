#include "kernels/sort.hpp"

#include <hwy/contrib/sort/vqsort.h>

namespace shakedown {

void sort_ascending(std::span<float> values) {
  hwy::Sorter()(values.data(), values.size(), hwy::SortAscending());
}

void sort_ascending(std::span<std::int64_t> values) {
  hwy::Sorter()(values.data(), values.size(), hwy::SortAscending());
}

}  // namespace shakedown
