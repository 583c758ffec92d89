#include "kernels/host_array.hpp"

#include <sys/mman.h>

#include <new>

#include "kernels/parallel.hpp"

namespace shakedown {

void PageReleaser::operator()(void* pages) const { ::munmap(pages, bytes); }

Pages allocate_pages(std::size_t bytes, int threads) {
  constexpr std::size_t page = 4096;
  constexpr std::size_t huge_page = std::size_t{2} << 20;
  const std::size_t mapped = round_up(bytes, page) + page;
  void* start = ::mmap(nullptr, mapped, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED) throw std::bad_alloc();
  Pages pages(start, PageReleaser{mapped});
  ::madvise(start, mapped, MADV_HUGEPAGE);
  parallel_ranges(threads, bytes, 4 * huge_page, [&](std::size_t begin, std::size_t end, int) {
    for (std::size_t at = begin; at < end; at += page) static_cast<volatile char*>(start)[at] = 0;
  });
  return pages;
}

}  // namespace shakedown
