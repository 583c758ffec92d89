#include "benchmarks/roofline/round_trip.hpp"

#include <algorithm>

#include "kernels/random.hpp"

namespace shakedown::roofline {

RoundTrip::RoundTrip(device::Gpu& gpu, std::size_t bytes, std::uint64_t seed)
    : words_(bytes / sizeof(std::uint64_t)),
      stream_(gpu.make_stream()),
      sent_(gpu, words_),
      received_(gpu, words_),
      on_device_(gpu, words_) {
  for (std::size_t i = 0; i < words_; ++i) {
    sent_.data()[i] = random_bits(seed, i);
    received_.data()[i] = 0;
  }
  stream_->clear(on_device_.data(), on_device_.bytes());
}

bool RoundTrip::came_back_whole() {
  return std::equal(sent_.data(), sent_.data() + words_, received_.data());
}

void RoundTrip::copy(void* to, const void* from, std::int64_t times) {
  for (std::int64_t done = 0; done < times; ++done) stream_->copy(to, from, on_device_.bytes());
  stream_->finish();
}

}  // namespace shakedown::roofline
