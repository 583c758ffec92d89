#include "mpi/gpu_exchange.hpp"

#include <algorithm>
#include <numeric>
#include <set>

#include "base/activity.hpp"
#include "base/stopwatch.hpp"
#include "mpi/communicator.hpp"

namespace shakedown {

GpuExchange::GpuExchange(Communicator& ranks, device::Gpu& gpu) : gpu_(gpu) {
  const std::vector<std::string> uuids = ranks.all_gather(gpu.facts().uuid);
  if (std::set(uuids.begin(), uuids.end()).size() < uuids.size()) {
    ranks.together([&] { staging_ = {gpu, std::size_t{8} << 20}; });
    return;
  }
  std::string name;
  ranks.together([&] {
    try {
      std::ignore = device::nccl_module();
    } catch (const std::exception& absent) {
      throw input_error("{}: {}", Communicator::place(), absent.what());
    }
    if (ranks.is_root()) name = device::nccl_module().make_group_name();
  });
  ranks.broadcast(name);
  nccl_ = device::nccl_module().join(gpu, name, ranks.rank(), ranks.size());
}

void GpuExchange::all_reduce(const Collective& call, device::Stream& stream,
                             const std::function<void(const Collective&)>& on_host) {
  if (!nccl_) {
    stage(call, stream, on_host);
    return;
  }
  if (open_ == intervals_.size()) intervals_.push_back({gpu_.make_event(), gpu_.make_event()});
  const Interval& interval = intervals_[open_++];
  stream.record(*interval.start);
  nccl_->queue(call, stream);
  stream.record(*interval.end);
}

void GpuExchange::stage(const Collective& call, device::Stream& stream,
                        const std::function<void(const Collective&)>& on_host) {
  stream.finish();  // what is queued is compute
  const Stopwatch clock;
  Collective piece = call;
  piece.in = piece.out = staging_.data();
  for (std::size_t done = 0; done < call.bytes(); done += piece.bytes()) {
    piece.count = std::min(staging_.bytes(), call.bytes() - done) / size_of(call.type);
    char* on_device = static_cast<char*>(call.out) + done;
    stream.copy(staging_.data(), on_device, piece.bytes());
    stream.finish();
    on_host(piece);
    stream.copy(on_device, staging_.data(), piece.bytes());
  }
  stream.finish();
  seconds_ += clock.seconds();
}

void GpuExchange::all_to_all(const Collective& call, device::Stream& stream,
                             const std::function<void(const Collective&)>& on_host) {
  if (nccl_) {
    nccl_->queue(call, stream);
    return;
  }
  stream.finish();
  const Stopwatch clock;
  const auto bytes_of = [&](std::span<const std::int64_t> shares) {
    return call.bytes() * static_cast<std::size_t>(std::reduce(shares.begin(), shares.end()));
  };
  const std::size_t sent = bytes_of(call.sent);
  const std::size_t received = bytes_of(call.received);
  if (staging_.bytes() < sent + received) staging_ = {gpu_, 2 * (sent + received)};
  Collective staged = call;
  staged.in = staging_.data();
  staged.out = staging_.data() + sent;
  stream.copy(staging_.data(), call.in, sent);
  stream.finish();
  on_host(staged);
  stream.copy(call.out, staged.out, received);
  stream.finish();
  seconds_ += clock.seconds();
}

double GpuExchange::seconds() {
  std::size_t ended = 0;
  for (; ended < open_ && intervals_[ended].end->is_reached(); ++ended) {
    seconds_ += intervals_[ended].end->seconds_since(*intervals_[ended].start);
  }
  std::ranges::rotate(intervals_, intervals_.begin() + static_cast<std::ptrdiff_t>(ended));
  open_ -= ended;
  return seconds_;
}

}  // namespace shakedown
