// Histograms of a batch of nodes, summed in shared memory.
#pragma once

#include "kernels/gbdt/cuda/growth.cuh"

namespace shakedown::gbdt::cuda {

// Copies the columns into the rows that the histogram kernel reads.
struct PackRows {
  static constexpr unsigned threads = 256;
  Layout layout;
  const std::uint8_t* columns;
  std::size_t rows;
  std::uint32_t* packed;

  // Neighbouring threads take the same four bytes of neighbouring rows, so that reads coalesce.
  SHAKEDOWN_DEVICE void operator()() const {
    const std::size_t words = layout.row_bytes() / 4;
    for (std::size_t row = grid_thread(); row < rows; row += grid_threads()) {
      for (std::size_t word = 0; word < words; ++word) {
        std::uint32_t codes = 0;
        for (std::size_t i = 0; i < 4; ++i) {
          const auto byte = static_cast<unsigned>(4 * word + i);
          const unsigned slot = byte / static_cast<unsigned>(layout.per_lane);
          const std::size_t feature =
              layout.feature_at(slot / warp_lanes, byte & (layout.per_lane - 1), slot % warp_lanes);
          if (feature < layout.features)
            codes |= std::uint32_t{columns[feature * rows + row]} << 8 * i;
        }
        packed[row * words + word] = codes;
      }
    }
  }
};

// Finds each node's rows, and which of two siblings is built.
struct PlanHistograms : BatchKernel {
  // Writing a histogram out takes about as long as adding this many rows to it.
  static constexpr std::int64_t node_overhead = 512;
  NodeRows root;

  SHAKEDOWN_DEVICE void operator()() const {
    std::int64_t work = 0;
    if (has_node()) {
      const NodeRows rows = own_node() == 0 ? root : rows_of_child(own_node());
      growth.rows[own_node()] = rows;
      if (rows.built) atomic_add(&growth.totals->summed_rows, rows.all);
      if (own_node() > 0) atomic_add(&growth.totals->moved_rows, rows.all);
      if (rows.built && rows.size > 0) work = rows.size + node_overhead;
    }
    publish_work(work);
  }

  [[nodiscard]] SHAKEDOWN_DEVICE NodeRows rows_of_child(std::size_t node) const {
    if (growth.tree[node].state == NodeState::absent) return {};
    const NodeRows parent = growth.rows[parent_of(node)];
    const auto left = static_cast<std::uint32_t>(parent.moved);
    const std::int64_t all_left = growth.left_rows[parent_of(node)];
    NodeRows rows = node % 2 == 1 ? NodeRows{parent.begin, left, all_left, 0, true}
                                  : NodeRows{parent.begin + left, parent.size - left,
                                             parent.all - all_left, 0, true};
    if (growth.batching.subtracts(growth.batch.level))
      rows.built = is_built(node, rows.all, parent.all - rows.all);
    return rows;
  }
};

// The blocks of a tile take equal, consecutive shares of the batch's rows, whatever nodes those
// fall in. `Word` holds the codes of one lane.
template <class Word>
struct BuildHistograms {
  static constexpr unsigned threads = 512;
  static constexpr unsigned resident = 3;
  static constexpr unsigned warps = threads / warp_lanes;
  static constexpr unsigned rows_in_flight = 8;  // of a warp, to hide the latency of two loads
  static constexpr std::int64_t least_share = 2048;
  static constexpr std::int64_t most_rows = 65536;  // whose 16-bit terms fit in 32 bits
  Growth growth;
  const RowGradient* list;
  const Word* packed;

  SHAKEDOWN_DEVICE void operator()() const {
    const auto tiles = static_cast<unsigned>(growth.layout.tiles);
    const std::int64_t share =
        larger(divide_up<std::int64_t>(growth.all_work(), gridDim.x / tiles), +least_share);
    std::int64_t work = share * (blockIdx.x / tiles);
    const std::int64_t stop = smaller(work + share, growth.all_work());
    if (work >= stop) return;
    for (unsigned i = threadIdx.x; i < sum_count(); i += threads)
      shared_memory<std::uint32_t>()[i] = 0;
    while (work < stop) {
      const std::size_t place = growth.place_of(work);
      const NodeRows& node = growth.rows[growth.batch.first + place];
      const std::int64_t first = work - growth.work_before(place);
      const std::int64_t span = smaller(smaller(stop, growth.work_ends[place]) - work, +most_rows);
      const std::int64_t count = smaller(span, node.size - first);
      work += span;
      if (count <= 0) continue;
      __syncthreads();
      if (lane_index() < growth.layout.lanes)
        add_rows(list + node.begin + first, static_cast<unsigned>(count));
      __syncthreads();
      move_sums_to(growth.built_histogram(place));
    }
  }

  [[nodiscard]] SHAKEDOWN_DEVICE unsigned sum_count() const {
    return static_cast<unsigned>(growth.layout.shared_bytes() / 4);
  }

  SHAKEDOWN_DEVICE void add_rows(const RowGradient* entries, unsigned count) const {
    const auto tiles = static_cast<unsigned>(growth.layout.tiles);
    const unsigned row_words = tiles * warp_lanes;
    const Word* own = packed + blockIdx.x % tiles * warp_lanes + lane_index();
    unsigned at = warp_index() * rows_in_flight;
    for (; at + rows_in_flight <= count; at += warps * rows_in_flight) {
      std::uint32_t gradients[rows_in_flight];
      Word codes[rows_in_flight];
#pragma unroll
      for (unsigned i = 0; i < rows_in_flight; ++i) {
        const RowGradient entry = entries[at + i];
        gradients[i] = entry.word;
        codes[i] = own[std::size_t{entry.row} * row_words];
      }
#pragma unroll
      for (unsigned i = 0; i < rows_in_flight; ++i) add_row(codes[i], gradients[i]);
    }
#pragma unroll 1
    for (; at < count; ++at)
      add_row(own[std::size_t{entries[at].row} * row_words], entries[at].word);
  }

  SHAKEDOWN_DEVICE static void add_row(std::uint32_t codes, std::uint32_t gradient) {
    std::uint32_t* sums = shared_memory<std::uint32_t>() + lane_index();
#pragma unroll
    for (unsigned byte = 0; byte < sizeof(Word); ++byte) {
      const unsigned code = codes >> 8 * byte & 0xFFU;
      std::uint32_t* pair = sums + (code * unsigned{sizeof(Word)} + byte) * 2 * warp_lanes;
      atomicAdd(pair, static_cast<std::uint32_t>(quantised_g(gradient)));
      atomicAdd(pair + warp_lanes, quantised_h(gradient));
    }
  }

  // A block is as wide as whole codes, so each thread keeps to one feature and one plane.
  SHAKEDOWN_DEVICE void move_sums_to(std::int64_t* histogram) const {
    constexpr unsigned per_code = sizeof(Word) * 2 * warp_lanes;
    const Layout& layout = growth.layout;
    const bool is_hessian = warp_index() % 2 == 1;
    const std::size_t feature = layout.feature_at(blockIdx.x % static_cast<unsigned>(layout.tiles),
                                                  warp_index() / 2 % sizeof(Word), lane_index());
    if (feature >= layout.features) return;
    std::int64_t* column = histogram + (is_hessian ? layout.plane() : 0) + feature;
    for (unsigned i = threadIdx.x; i < sum_count(); i += threads) {
      const std::uint32_t sum = shared_memory<std::uint32_t>()[i];
      if (sum == 0) continue;
      shared_memory<std::uint32_t>()[i] = 0;
      atomic_add(column + i / per_code * layout.features,
                 is_hessian ? std::int64_t{sum} : std::int64_t{static_cast<std::int32_t>(sum)});
    }
  }
};

}  // namespace shakedown::gbdt::cuda
