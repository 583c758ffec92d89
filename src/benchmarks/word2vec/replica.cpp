#include "benchmarks/word2vec/replica.hpp"

#include <boost/mpi/communicator.hpp>

#include "base/units.hpp"

namespace shakedown::word2vec {

Replica::Replica(const TrainerContext& context, const Shape& shape)
    : ranks_(context.ranks), shape_(shape) {
  if (context.gpu == nullptr) {
    const std::int64_t wanted =
        context.settings.has("replicas") ? context.settings.count("replicas") : 1;
    sharers_ =
        ranks_.split(static_cast<int>(ranks_.rank() * wanted / ranks_.size())).split_by_node();
  }
  const auto count_replicas = [&] {
    return static_cast<int>(
        ranks_.all_reduce(std::int64_t{sharers_.is_root() ? 1 : 0}, Combine::sum));
  };
  const auto bytes = [&] { return (count_ > 1 ? 2 : 1) * shape.values() * sizeof(float); };
  count_ = count_replicas();
  lacks_room_ = ranks_.any(sharers_.size() > 1 && NodeMemory::free_bytes() / 5 * 4 < bytes());
  if (lacks_room_) {
    sharers_ = {};
    count_ = count_replicas();
  }
  workers_ = static_cast<int>(sharers_.all_reduce(std::int64_t{context.threads}, Combine::sum));
  mergers_ = static_cast<int>(-ranks_.all_reduce(std::int64_t{-sharers_.size()}, Combine::max));
  counterparts_ = count_ == ranks_.size() ? ranks_ : ranks_.split(sharers_.rank());
  if (context.gpu != nullptr) return;

  ranks_.together([&] {
    // The plan could only guess the size of a file's vocabulary.
    if (static_cast<double>(bytes()) > context.memory_bytes * sharers_.size()) {
      throw input_error(
          "a model of {} words needs {}, and there is {}; raise --min-count or lower --dim",
          shape.words, format_bytes(static_cast<double>(bytes())),
          format_bytes(context.memory_bytes * sharers_.size()));
    }
    if (sharers_.size() == 1) own_ = HostArray<float>(bytes() / sizeof(float), context.threads);
  });
  if (sharers_.size() > 1) shared_.emplace(sharers_.handle(), sharers_.is_root() ? bytes() : 0);
}

void Replica::reset(Ops& ops, std::uint64_t key) {
  meet();
  const Share rows =
      share_of(static_cast<std::int64_t>(2 * shape_.words), sharers_.rank(), sharers_.size());
  ops.reset(key, static_cast<std::size_t>(rows.begin), static_cast<std::size_t>(rows.end));
  if (shared_) shared_->synchronise();
}

void Replica::meet() {
  std::int64_t nothing = 0;
  ranks_.charge(sharers_, [&] { sharers_.all_reduce(SharedValues{&nothing, 1}, Combine::max); });
}

// Ranks meet on both sides of writing the agreed rows, which all of them read for the directions.
void Replica::merge(Ops& ops, std::span<const MergedRow> rows,
                    const std::function<void()>& meanwhile) {
  const bool takes_part = sharers_.rank() < mergers_;
  if (takes_part) {
    const Share own = share_of(std::ssize(rows), sharers_.rank(), mergers_);
    const Changes changes = ops.start_merge(
        rows.subspan(static_cast<std::size_t>(own.begin), static_cast<std::size_t>(own.size())));
    ranks_.charge(counterparts_, [&] {
      counterparts_.start({Collective::Kind::all_reduce, changes.values, changes.values,
                           changes.count, DataType::float32},
                          changes.stream);
    });
  }
  if (meanwhile) meanwhile();
  ops.wait();
  ranks_.charge(counterparts_, [&] { counterparts_.finish_started(); });
  meet();
  if (takes_part) ops.finish_merge(!meanwhile);
  meet();
}

}  // namespace shakedown::word2vec
