#include "benchmarks/collectives/operation.hpp"

#include <algorithm>
#include <array>

#include "base/error.hpp"

namespace shakedown::collectives {
namespace {

constexpr std::array types{DataType::float32, DataType::float64, DataType::bfloat16,
                           DataType::float16, DataType::int8,    DataType::int32,
                           DataType::int64};

std::size_t index_in(const std::vector<std::string>& names, const std::string& name) {
  return static_cast<std::size_t>(std::ranges::find(names, name) - names.begin());
}

}  // namespace

// The first seven are in the order of Collective::Kind.
std::vector<std::string> operation_names() {
  return {"all_reduce", "all_gather", "reduce_scatter", "broadcast", "reduce",
          "alltoall",   "barrier",    "sendrecv",       "latency",   "bandwidth"};
}

std::vector<std::string> type_names() {
  return {"float", "double", "bfloat16", "half", "int8", "int32", "int64"};
}

Operation::Operation(const Settings& settings, int ranks)
    : name_(static_cast<Name>(index_in(operation_names(), settings.text("op")))),
      type_(types.at(index_in(type_names(), settings.text("type")))),
      ranks_(ranks),
      root_(static_cast<int>(settings.count("root"))),
      peer_(settings.has("peer") ? static_cast<int>(settings.count("peer"))
                                 : (root_ + ranks - 1) % ranks) {
  if (root_ >= ranks || peer_ >= ranks)
    throw input_error("--root and --peer must be below the {} ranks", ranks);
  if (is_between_two() && root_ == peer_) {
    throw input_error("--op {} needs two ranks; start it under mpirun -n 2", settings.text("op"));
  }
  auto bytes = static_cast<std::size_t>(settings.count("bytes"));
  if (is_divided()) bytes = bytes / this->ranks() / 16 * 16;
  count_ = name_ == Name::barrier ? 0 : bytes / size_of(type_);
}

bool Operation::is_divided() const {
  return name_ == Name::all_gather || name_ == Name::reduce_scatter || name_ == Name::alltoall;
}
bool Operation::sums() const {
  return name_ == Name::all_reduce || name_ == Name::reduce_scatter || name_ == Name::reduce;
}
bool Operation::has_root() const {
  return name_ == Name::broadcast || name_ == Name::reduce || is_between_two();
}
bool Operation::is_between_two() const {
  return name_ == Name::latency || name_ == Name::bandwidth;
}

double Operation::bus_factor() const {
  const double of_others = (ranks_ - 1.0) / ranks_;
  if (name_ == Name::all_reduce) return 2 * of_others;
  return is_divided() ? of_others : 1;
}

// OSU's 64 messages in flight, or as many as make 256 MiB.
std::size_t Operation::window() const {
  if (name_ != Name::bandwidth) return 1;
  return std::clamp<std::size_t>((256 << 20) / std::max<std::size_t>(share_bytes(), 1), 1, 64);
}

int Operation::per_iteration() const {
  return name_ == Name::latency ? 2 : static_cast<int>(window());
}

// Both have room for one element at least, which a barrier and an acknowledgement use.
std::size_t Operation::in_bytes() const {
  return std::max(size_of(type_), name_ == Name::all_gather ? share_bytes() : bytes() * window());
}

std::size_t Operation::out_bytes() const {
  return std::max(size_of(type_),
                  name_ == Name::reduce_scatter ? share_bytes() : bytes() * window());
}

std::vector<Collective> Operation::calls(int rank, const void* in, void* out) const {
  const auto kind =
      name_ < Name::sendrecv ? static_cast<Collective::Kind>(name_) : Collective::Kind::messages;
  Collective call{kind, in, out, count_, type_, Combine::sum, root_};
  if (name_ == Name::sendrecv) {
    call.to = (rank + 1) % ranks_;
    call.from = (rank + ranks_ - 1) % ranks_;
  }
  if (!is_between_two()) return {call};
  if (rank != root_ && rank != peer_) return {};
  Collective there = call;
  Collective back = call;
  there.messages = static_cast<int>(window());
  if (name_ == Name::bandwidth) back.count = 1;
  (rank == root_ ? there.to : there.from) = rank == root_ ? peer_ : root_;
  (rank == root_ ? back.from : back.to) = rank == root_ ? peer_ : root_;
  return {there, back};
}

std::optional<Overlay> Operation::in_place(int rank, bool is_mpi) const {
  const std::size_t own = static_cast<std::size_t>(rank) * share_bytes();
  if (name_ == Name::all_gather) return Overlay{own, 0};
  if (name_ == Name::reduce_scatter) return Overlay{0, is_mpi ? 0 : own};
  return name_ < Name::alltoall ? std::optional(Overlay{0, 0}) : std::nullopt;
}

std::vector<Expected> Operation::expected(int rank) const {
  const std::size_t own = static_cast<std::size_t>(rank) * count_;
  std::vector<Expected> parts;
  if (name_ == Name::all_gather || name_ == Name::alltoall) {
    for (int other = 0; other < ranks_; ++other) {
      parts.push_back({static_cast<std::size_t>(other) * count_, count_, other,
                       name_ == Name::alltoall ? own : 0});
    }
  } else if (sums() && (name_ != Name::reduce || rank == root_)) {
    parts.push_back({0, count_, Expected::all_ranks, name_ == Name::reduce_scatter ? own : 0});
  } else if (name_ == Name::sendrecv) {
    parts.push_back({0, count_, (rank + ranks_ - 1) % ranks_, 0});
  } else if (name_ == Name::broadcast || (is_between_two() && rank == peer_)) {
    parts.push_back({0, count_ * window(), root_, 0});
  } else if (name_ == Name::latency && rank == root_) {
    parts.push_back({0, count_, peer_, 0});
  }
  return parts;
}

}  // namespace shakedown::collectives
