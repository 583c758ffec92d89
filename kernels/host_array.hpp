// Large arrays straight from the operating system: zeroed, aligned, on huge pages where the
// kernel has them, and given back at once, so that peak memory can be planned.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <type_traits>

namespace shakedown {

struct PageReleaser {
  std::size_t bytes = 0;
  void operator()(void* pages) const;
};
using Pages = std::unique_ptr<void, PageReleaser>;

// Pages are touched here, by `threads` threads: no timed loop faults them in, and they spread over
// the threads' NUMA nodes. Vector loads and prefetches may read a page past the end.
Pages allocate_pages(std::size_t bytes, int threads);

template <class T>
class HostArray {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  HostArray() = default;
  explicit HostArray(std::size_t size, int threads = 1)
      : pages_(allocate_pages(size * sizeof(T), threads)), size_(size) {}

  [[nodiscard]] T* data() { return static_cast<T*>(pages_.get()); }
  [[nodiscard]] const T* data() const { return static_cast<const T*>(pages_.get()); }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::span<T> span() { return {data(), size_}; }
  [[nodiscard]] std::span<const T> span() const { return {data(), size_}; }
  T& operator[](std::size_t index) { return data()[index]; }
  const T& operator[](std::size_t index) const { return data()[index]; }

 private:
  Pages pages_{nullptr, PageReleaser{}};
  std::size_t size_ = 0;
};

}  // namespace shakedown
