#include "benchmarks/recsys/embedding_table.hpp"

#include <cmath>

namespace shakedown::recsys {
namespace {

constexpr std::size_t sweep_length = 1024;

Matrix cleared(Site site, Matrix matrix, std::size_t rows) {
  site.ops.clear(matrix.data, rows * matrix.stride * sizeof(float));
  return matrix;
}

void save_keys(hdf5::Object& file, const std::string& name, std::span<const std::uint64_t> keys) {
  if (keys.empty()) return;
  std::vector<std::int64_t> stored(keys.size());
  std::ranges::copy(keys, stored.begin());
  file.add_array<std::int64_t>(name, {keys.size()}).write_rows(0, stored);
}

}  // namespace

Matrix EmbeddingTable::Room::for_rows(Site site, std::size_t rows, std::size_t width) {
  const std::size_t bytes = (rows + 1) * width * sizeof(float);
  if (bytes > bytes_) {
    bytes_ = bytes + bytes / 8;
    memory_.reset();
    memory_ = site.ops.workspace().allocate(bytes_);
  }
  return {memory_.get(), width};
}

EmbeddingTable::EmbeddingTable(neural::Arena& arena, const Plan& plan, int ranks)
    : plan_(plan),
      ranks_(static_cast<std::size_t>(ranks)),
      sweep_rows_(divide_up(divide_up(plan.map.rows(), ranks_) * plan.width, sweep_length)),
      no_gradient_(arena.zeros(sweep_length)) {
  const auto allocate = [&] {
    return arena.gapless(sweep_rows_, sweep_length).with_stride(plan.width);
  };
  table_.weights = allocate();
  if (plan.rule == Rule::descend) return;
  table_.first = allocate();
  table_.second = allocate();
}

double EmbeddingTable::exchange_bytes(std::size_t samples) const {
  return (ranks_ == 1 ? 2.25 : 4.5) * plan_.map.distinct_rows(samples) *
         static_cast<double>(plan_.width * sizeof(float));
}

// As `rank` numbers them.
Share EmbeddingTable::own_rows(std::size_t first, std::size_t end, int rank) const {
  const auto below = [&](std::size_t row) {
    return static_cast<std::int64_t>((row + ranks_ - 1 - static_cast<std::size_t>(rank)) / ranks_);
  };
  return {below(first), below(end)};
}

void EmbeddingTable::restart(Site site, std::uint64_t seed) {
  for (const Slot& slot : plan_.map.slots()) {
    const Share own = own_rows(slot.first_row, slot.first_row + slot.rows, site.ranks.rank());
    const auto first = static_cast<std::size_t>(own.begin);
    const float bound =
        plan_.bound > 0 ? plan_.bound : 1 / std::sqrt(static_cast<float>(slot.rows));
    site.ops.whole().apply(
        nn::Randomise{table_.weights.from(first), hash_combine(seed, plan_.index),
                      first * ranks_ + static_cast<std::size_t>(site.ranks.rank()), ranks_, bound},
        static_cast<std::size_t>(own.size()), plan_.width);
  }
  if (plan_.rule == Rule::descend) return;
  for (const Matrix& moment : {table_.first, table_.second})
    cleared(site, moment.with_stride(sweep_length), sweep_rows_);
}

void EmbeddingTable::stage(Site site, const StagedBatch& staged) {
  const BatchKeys& keys = staged.batch.keys[plan_.index];
  Requests& asked = requests_[staged.slot];
  const std::size_t shelf = 2 + 4 * plan_.index;
  asked.staged.own_places = staged.stage(site.ops, shelf, keys.places);
  if (ranks_ == 1) {
    asked.staged.rows = asked.staged.distinct = staged.stage(site.ops, shelf + 1, keys.distinct);
    return;
  }
  asked.counts = keys.counts;
  asked.rows = site.ranks.all_to_all(keys.distinct, asked.counts);
  Numbering<std::uint32_t> distinct(asked.rows.size());
  asked.places.resize(asked.rows.size());
  for (std::size_t i = 0; i < asked.rows.size(); ++i) asked.places[i] = distinct.add(asked.rows[i]);
  asked.distinct = distinct.keys();
  asked.staged.rows = staged.stage(site.ops, shelf + 1, asked.rows);
  asked.staged.distinct = staged.stage(site.ops, shelf + 2, asked.distinct);
  asked.staged.places = staged.stage(site.ops, shelf + 3, asked.places);
}

void EmbeddingTable::exchange(Site site, Matrix from, std::span<const std::int64_t> sent, Matrix to,
                              std::span<const std::int64_t> received) const {
  site.ranks.start({.kind = Collective::Kind::alltoall,
                    .in = from.data,
                    .out = to.data,
                    .count = plan_.width,
                    .sent = sent,
                    .received = received},
                   site.ops.exchange_stream());
}

nn::Embedded EmbeddingTable::fetch(Site site, const StagedBatch& staged) {
  const BatchKeys& keys = staged.batch.keys[plan_.index];
  const Requests& asked = requests_[staged.slot];
  const Matrix vectors = vectors_.for_rows(site, keys.distinct.size(), plan_.width);
  const std::size_t count = ranks_ == 1 ? keys.distinct.size() : asked.rows.size();
  const Matrix served = ranks_ == 1 ? vectors : served_.for_rows(site, count, plan_.width);
  site.ops.whole().apply(nn::Gather{table_.weights, asked.staged.rows, served}, count, plan_.width);
  if (ranks_ > 1) exchange(site, served, asked.counts, vectors, keys.counts);
  return {vectors, asked.staged.own_places, plan_.map.slots().size(), plan_.width};
}

void EmbeddingTable::return_gradient(Site site, const StagedBatch& staged, Matrix by_sample) {
  const BatchKeys& keys = staged.batch.keys[plan_.index];
  const Requests& asked = requests_[staged.slot];
  const std::size_t count = keys.distinct.size();
  const Matrix sums = cleared(site, gradients_.for_rows(site, count, plan_.width), count);
  site.ops.scatter({by_sample, asked.staged.own_places, staged.batch.rows(),
                    plan_.map.slots().size(), plan_.width, sums});
  if (ranks_ == 1) return;
  exchange(site, sums, keys.counts, served_.for_rows(site, asked.rows.size(), plan_.width),
           asked.counts);
}

void EmbeddingTable::update(Site site, const StagedBatch& staged, const nn::Update& update) {
  const Requests& asked = requests_[staged.slot];
  const std::size_t count =
      (ranks_ == 1 ? staged.batch.keys[plan_.index].distinct : asked.distinct).size();
  nn::Trained rows = table_;
  rows.rows = asked.staged.distinct;
  rows.gradient = (ranks_ == 1 ? gradients_ : merged_).for_rows(site, count, plan_.width);
  if (ranks_ > 1) {
    cleared(site, rows.gradient, count);
    const Matrix returned = served_.for_rows(site, asked.rows.size(), plan_.width);
    for (std::size_t first = 0; const std::int64_t of_rank : asked.counts) {
      site.ops.scatter({returned.from(first), asked.staged.places + first,
                        static_cast<std::size_t>(of_rank), 1, plan_.width, rows.gradient, true});
      first += static_cast<std::size_t>(of_rank);
    }
  }
  nn::Lane& lane = site.ops.whole();
  if (plan_.rule == Rule::descend) lane.apply(nn::Descend{{rows, update}}, count, plan_.width);
  if (plan_.rule == Rule::local_adam) lane.apply(nn::Adam{{rows, update}}, count, plan_.width);
  if (plan_.rule != Rule::global_adam) return;
  lane.apply(nn::AdvanceMoments{{rows, update}}, count, plan_.width);
  const nn::Trained all{table_.weights.with_stride(sweep_length),
                        table_.first.with_stride(sweep_length),
                        table_.second.with_stride(sweep_length), no_gradient_};
  lane.apply(nn::Adam{{all, update}}, sweep_rows_, sweep_length);
}

// A piece at a time, since no rank may have room for a whole slot.
void EmbeddingTable::save(Site site, hdf5::Object* file, const std::string& prefix) const {
  const std::size_t width = plan_.width;
  const std::size_t piece = 1 + (std::size_t{1} << 20) / width;
  for (std::size_t i = 0; i < plan_.map.slots().size(); ++i) {
    const Slot& slot = plan_.map.slots()[i];
    std::optional<hdf5::Object> weights;
    site.ranks.on_root([&] {
      weights = file->add_array<float>(fmt::format("{}.{}.weight", prefix, i), {slot.rows, width});
      save_keys(*file, fmt::format("{}.{}.keys", prefix, i), slot.known.keys());
    });
    for (std::size_t done = 0; done < slot.rows; done += piece) {
      const std::size_t first = slot.first_row + done;
      const std::size_t end = slot.first_row + std::min<std::size_t>(done + piece, slot.rows);
      const Share own = own_rows(first, end, site.ranks.rank());
      std::vector<float> values(static_cast<std::size_t>(own.size()) * width);
      site.ops.workspace().copy(values.data(),
                                table_.weights.from(static_cast<std::size_t>(own.begin)).data,
                                values.size() * sizeof(float));
      const std::vector<float> by_rank = site.ranks.concatenate_on_root(values);
      site.ranks.on_root([&] {
        values.resize(by_rank.size());
        const float* next = by_rank.data();
        for (std::size_t rank = 0; rank < ranks_; ++rank) {
          const Share theirs = own_rows(first, end, static_cast<int>(rank));
          for (std::int64_t row = theirs.begin; row < theirs.end; ++row, next += width)
            std::copy_n(next, width,
                        &values[(static_cast<std::size_t>(row) * ranks_ + rank - first) * width]);
        }
        weights->write_rows(done, values);
      });
    }
  }
}

}  // namespace shakedown::recsys
