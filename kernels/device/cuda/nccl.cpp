// Collectives on device buffers through NCCL.
#include <fmt/format.h>
#include <nccl.h>

#include <array>
#include <cstdlib>
#include <stdexcept>
#include <utility>

#include "kernels/device/modules.hpp"

namespace shakedown::device {
namespace {

// NCCL would connect each algorithm when a size first calls for it, which may be in a timed step.
// All ranks must agree, so this comes before any of them has read nccl.conf.
[[gnu::constructor]] void connect_when_joining() { ::setenv("NCCL_RUNTIME_CONNECT", "0", 0); }

void check(ncclResult_t result, const char* doing) {
  if (result == ncclSuccess) return;
  throw std::runtime_error(fmt::format("NCCL failed {}: {}. {} Set NCCL_DEBUG=WARN for more", doing,
                                       ncclGetErrorString(result), ncclGetLastError(nullptr)));
}

ncclDataType_t nccl_type(DataType type) {
  constexpr std::array types{ncclInt8,    ncclInt32,   ncclInt64,  ncclBfloat16,
                             ncclFloat16, ncclFloat32, ncclFloat64};
  return types.at(static_cast<std::size_t>(type));
}

class Membership final : public Handle {
 public:
  explicit Membership(ncclComm_t group) : group_(group) {}
  // Destroying waits for the peers, which after an error may never come.
  ~Membership() override {
    leave(std::uncaught_exceptions() > 0 ? ncclCommAbort : ncclCommDestroy);
  }

  // Null after a failure, and NCCL refuses that.
  [[nodiscard]] ncclComm_t get() const { return group_; }

  // Unwinding frees device memory, which would wait for ever for a collective that is stuck.
  void check_or_abort(ncclResult_t result, const char* doing) {
    try {
      check(result, doing);
    } catch (...) {
      leave(ncclCommAbort);
      throw;
    }
  }

 private:
  void leave(ncclResult_t (*how)(ncclComm_t)) {
    if (group_ == nullptr) return;
    const ncclResult_t result = how(std::exchange(group_, nullptr));
    if (result != ncclSuccess)
      fmt::print(stderr, "shakedown: NCCL: {}\n", ncclGetErrorString(result));
  }

  ncclComm_t group_;
};

class NcclGroup final : public GpuGroup {
 public:
  NcclGroup(Gpu& gpu, const std::string& name, int rank, int ranks) : ranks_(ranks) {
    ncclUniqueId id{};
    name.copy(id.internal, sizeof id.internal);
    gpu.select();
    ncclComm_t made = nullptr;
    check(ncclCommInitRank(&made, ranks, id, rank), "to connect the GPUs");
    group_ = std::make_shared<Membership>(made);
  }

  void queue(const Collective& call, Stream& stream) override {
    watch(stream);
    group_->check_or_abort(start(call, static_cast<cudaStream_t>(stream.native())),
                           "to start a collective");
  }

 private:
  void watch(Stream& stream) {
    stream.watch([watched = std::weak_ptr(group_)] {
      const auto group = watched.lock();
      if (!group) return;
      ncclResult_t state = ncclSuccess;
      group->check_or_abort(ncclCommGetAsyncError(group->get(), &state), "to answer");
      if (state != ncclInProgress) group->check_or_abort(state, "during a collective");
    });
  }

  ncclResult_t start(const Collective& call, cudaStream_t stream) {
    using Kind = Collective::Kind;
    ncclComm_t group = group_->get();
    const ncclDataType_t type = nccl_type(call.type);
    const ncclRedOp_t how = call.how == Combine::sum ? ncclSum : ncclMax;
    switch (call.kind) {
      case Kind::all_reduce:
        return ncclAllReduce(call.in, call.out, call.count, type, how, group, stream);
      case Kind::all_gather:
        return ncclAllGather(call.in, call.out, call.count, type, group, stream);
      case Kind::reduce_scatter:
        return ncclReduceScatter(call.in, call.out, call.count, type, how, group, stream);
      case Kind::broadcast:
        return ncclBroadcast(call.in, call.out, call.count, type, call.root, group, stream);
      case Kind::reduce:
        return ncclReduce(call.in, call.out, call.count, type, how, call.root, group, stream);
      case Kind::barrier:
        return ncclAllReduce(call.out, call.out, 1, type, how, group, stream);
      default:
        return start_messages(call, stream);
    }
  }

  // Sends and receives block one another unless they are in one group.
  ncclResult_t start_messages(const Collective& call, cudaStream_t stream) {
    const bool to_all = call.kind == Collective::Kind::alltoall;
    const ncclDataType_t type = nccl_type(call.type);
    ncclResult_t result = ncclGroupStart();
    if (result != ncclSuccess) return result;
    std::int64_t sent = 0;
    std::int64_t received = 0;
    for (int i = 0; i < (to_all ? ranks_ : call.messages) && result == ncclSuccess; ++i) {
      const auto shares = [i](std::span<const std::int64_t> uneven) {
        return uneven.empty() ? 1 : uneven[static_cast<std::size_t>(i)];
      };
      const auto count = [&](auto uneven) {
        return call.count * static_cast<std::size_t>(shares(uneven));
      };
      const int to = to_all ? i : call.to;
      const int from = to_all ? i : call.from;
      if (to != Collective::nobody && shares(call.sent) > 0) {
        result = ncclSend(call.in_share(sent), count(call.sent), type, to, group_->get(), stream);
      }
      if (from != Collective::nobody && shares(call.received) > 0 && result == ncclSuccess) {
        result = ncclRecv(call.out_share(received), count(call.received), type, from, group_->get(),
                          stream);
      }
      sent += shares(call.sent);
      received += shares(call.received);
    }
    const ncclResult_t ended = ncclGroupEnd();
    return result == ncclSuccess ? ended : result;
  }

  int ranks_;
  std::shared_ptr<Membership> group_;
};

std::string version() {
  int number = 0;
  check(ncclGetVersion(&number), "to give its version");
  return fmt::format("{}.{}.{}", number / 10000, number / 100 % 100, number % 100);
}

std::string make_group_name() {
  ncclUniqueId id{};
  check(ncclGetUniqueId(&id), "to start");
  return {id.internal, sizeof id.internal};
}

std::unique_ptr<GpuGroup> join(Gpu& gpu, const std::string& name, int rank, int ranks) {
  return std::make_unique<NcclGroup>(gpu, name, rank, ranks);
}

}  // namespace

extern "C"
    [[gnu::visibility("default")]] const NcclModule shakedown_nccl{version, make_group_name, join};

}  // namespace shakedown::device
