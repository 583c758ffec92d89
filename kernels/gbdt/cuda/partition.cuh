// Moves the rows of a batch's splits to their children, in one pass.
#pragma once

#include "kernels/gbdt/cuda/growth.cuh"

namespace shakedown::gbdt::cuda {

// Each chunk claims room from the two ends of its node's range in the other list. The order of a
// node's rows then differs from run to run, which integer sums cannot show.
struct MoveRows {
  static constexpr unsigned threads = 256;
  static constexpr unsigned resident = 4;
  static constexpr unsigned per_thread = 8;
  static constexpr unsigned chunk_rows = threads * per_thread;
  struct Sides {
    std::uint32_t left;
    std::uint32_t right;
  };
  struct Shared {
    Sides of_warp[threads / warp_lanes];  // counts, and then the first places
  };
  Growth growth;
  const std::uint8_t* columns;
  std::size_t column_rows;
  const RowGradient* from;
  RowGradient* to;

  SHAKEDOWN_DEVICE void operator()() const {
    for (std::int64_t chunk = blockIdx.x; chunk < growth.all_work(); chunk += gridDim.x) {
      const std::size_t place = growth.place_of(chunk);
      move_chunk(growth.batch.first + place,
                 static_cast<unsigned>(chunk - growth.work_before(place)) * chunk_rows);
    }
  }

  SHAKEDOWN_DEVICE void move_chunk(std::size_t node, unsigned skipped) const {
    const Split split = growth.tree[node].split;
    const Router router = router_of(split, growth.features[split.feature].has_missing);
    const std::uint8_t* column = columns + static_cast<std::size_t>(split.feature) * column_rows;
    const RowGradient* chunk = from + growth.rows[node].begin + skipped;
    const unsigned count = smaller(growth.rows[node].size - skipped, +chunk_rows);
    const unsigned first = warp_index() * warp_lanes * per_thread;

    // Past the end, a thread reads the last row again, so that no load waits behind a branch.
    RowGradient entries[per_thread];
    std::uint32_t codes[per_thread];
#pragma unroll
    for (unsigned i = 0; i < per_thread; ++i) {
      entries[i] = chunk[smaller(first + i * warp_lanes + lane_index(), count - 1)];
      codes[i] = column[entries[i].row];
    }
    unsigned left_lanes[per_thread];
    std::uint32_t left = 0;
#pragma unroll
    for (unsigned i = 0; i < per_thread; ++i) {
      const bool is_row = first + i * warp_lanes + lane_index() < count;
      left_lanes[i] = __ballot_sync(all_lanes, is_row && goes_left(router, codes[i]));
      left += static_cast<std::uint32_t>(__popc(left_lanes[i]));
    }

    Sides* of_warp = shared_memory<Shared>()->of_warp;
    const unsigned warp_rows = smaller(count - smaller(first, count), warp_lanes * per_thread);
    if (lane_index() == 0) of_warp[warp_index()] = {left, warp_rows - left};
    __syncthreads();
    if (threadIdx.x == 0) claim_room(node, of_warp);
    __syncthreads();
    Sides next = of_warp[warp_index()];
    __syncwarp();  // before lane 0 can write there for the next chunk

#pragma unroll
    for (unsigned i = 0; i < per_thread; ++i) {
      const auto left_before =
          static_cast<unsigned>(__popc(left_lanes[i] & ((1U << lane_index()) - 1)));
      const bool is_left = (left_lanes[i] >> lane_index() & 1U) != 0;
      if (first + i * warp_lanes + lane_index() < count) {
        to[is_left ? next.left + left_before : next.right + lane_index() - left_before] =
            entries[i];
      }
      const auto all_left = static_cast<unsigned>(__popc(left_lanes[i]));
      next = {next.left + all_left, next.right + warp_lanes - all_left};
    }
  }

  SHAKEDOWN_DEVICE void claim_room(std::size_t node, Sides* of_warp) const {
    constexpr unsigned warps = threads / warp_lanes;
    Sides all{};
    for (unsigned warp = 0; warp < warps; ++warp) {
      all = {all.left + of_warp[warp].left, all.right + of_warp[warp].right};
    }
    NodeRows& rows = growth.rows[node];
    const std::int64_t before = atomic_add(&rows.moved, std::int64_t{all.right} << 32 | all.left);
    atomic_add(growth.left_rows + node, all.left);
    Sides next{rows.begin + static_cast<std::uint32_t>(before),
               rows.begin + rows.size - static_cast<std::uint32_t>(before >> 32) - all.right};
    for (unsigned warp = 0; warp < warps; ++warp) {
      const Sides own = of_warp[warp];
      of_warp[warp] = next;
      next = {next.left + own.left, next.right + own.right};
    }
  }
};

}  // namespace shakedown::gbdt::cuda
