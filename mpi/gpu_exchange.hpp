// Collectives on device buffers: through NCCL, or through pinned host memory if ranks share a GPU,
// which NCCL refuses.
#pragma once

#include <vector>

#include "kernels/device/buffer.hpp"
#include "kernels/device/modules.hpp"

namespace shakedown {

class Communicator;

class GpuExchange {
 public:
  // Collective. NCCL finds its peers by a name that MPI hands round.
  GpuExchange(Communicator& ranks, device::Gpu& gpu);

  // Null if ranks share a GPU.
  [[nodiscard]] device::GpuGroup* nccl() const { return nccl_.get(); }

  // In place. With NCCL it is only queued. `on_host` reduces a piece in pinned memory.
  void all_reduce(const Collective& call, device::Stream& stream,
                  const std::function<void(const Collective&)>& on_host);

  // An uneven one, likewise. With NCCL it is not timed.
  void all_to_all(const Collective& call, device::Stream& stream,
                  const std::function<void(const Collective&)>& on_host);

  // That the GPU has spent in all_reduce, waiting for other ranks included, as far as it has got.
  double seconds();

 private:
  struct Interval {
    std::unique_ptr<device::Event> start;
    std::unique_ptr<device::Event> end;
  };

  void stage(const Collective& call, device::Stream& stream,
             const std::function<void(const Collective&)>& on_host);

  device::Gpu& gpu_;
  std::unique_ptr<device::GpuGroup> nccl_;
  device::PinnedBuffer<char> staging_;
  std::vector<Interval> intervals_;  // the first `open_` are in the stream, and the rest are spare
  std::size_t open_ = 0;
  double seconds_ = 0;
};

}  // namespace shakedown
