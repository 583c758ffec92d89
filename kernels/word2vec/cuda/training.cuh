// Training on a GPU, in the manner of FULL-W2V (Randall et al. 2021): the input rows of the words
// near the window stay in shared memory for as long as any window can use them, and a window's
// output rows stay in registers while they meet all its contexts. Here one warp does that for a
// block of tokens, with each lane holding every 32nd dimension.
#pragma once

#include "kernels/device/kernel.cuh"
#include "kernels/word2vec/ops.hpp"

namespace shakedown::word2vec::cuda {

using namespace device;

constexpr std::size_t most_block_tokens = longest_block + block_slack;

// The ring of input rows follows it, and then those rows as they were when they came in.
struct KeptWords {
  std::uint32_t words[most_block_tokens];
  std::uint16_t places[most_block_tokens];  // in the block
  std::uint16_t lines[most_block_tokens];
};

inline std::size_t ring_bytes(const Shape& shape) {
  return 2 * static_cast<std::size_t>(2 * shape.window + 1) * shape.stride() * sizeof(float);
}

// `Group` output rows are in registers at once, with `PerLane` floats of each in a lane.
template <unsigned PerLane, unsigned Group>
struct TrainBlocks {
  static constexpr unsigned threads = warp_lanes;
  using Shared = KeptWords;
  Shape shape;
  Tables tables;
  float* model;
  Stretch stretch;
  std::size_t block_tokens;
  // Words so common that many warps hold their row at once. Adding up all those changes would
  // overshoot, so for them the last writer wins, as it does for every output row.
  std::uint32_t common_words;
  Counts* counts;

  SHAKEDOWN_DEVICE void operator()() const {
    Counts own;
    for (std::size_t block = blockIdx.x; block * block_tokens < stretch.size; block += gridDim.x) {
      const std::size_t begin = block_start(stretch, block_tokens, block);
      const int kept = keep_words(begin, block_start(stretch, block_tokens, block + 1), own);
      for (int i = -shape.window; i < kept + shape.window; ++i) {
        if (i + shape.window < kept) bring_in(i + shape.window);
        if (i >= 0 && i < kept) train_window(begin, i, kept, own);
        if (i >= shape.window) send_back(i - shape.window);
      }
      __syncwarp();
    }
    if (lane_index() > 0) return;
    atomic_add(&counts->words, own.words);
    atomic_add(&counts->windows, own.windows);
    atomic_add(&counts->pairs, own.pairs);
  }

  [[nodiscard]] SHAKEDOWN_DEVICE static KeptWords& kept_words() {
    return *shared_memory<KeptWords>();
  }
  [[nodiscard]] SHAKEDOWN_DEVICE unsigned stride() const {
    return static_cast<unsigned>(shape.stride());
  }
  [[nodiscard]] SHAKEDOWN_DEVICE unsigned ring_floats() const {
    return static_cast<unsigned>(2 * shape.window + 1) * stride();
  }
  [[nodiscard]] SHAKEDOWN_DEVICE float* ring_row(int i) const {
    return reinterpret_cast<float*>(&kept_words() + 1) +
           static_cast<unsigned>(i % (2 * shape.window + 1)) * stride();
  }

  // Calls body(j, dimension) for this lane's dimensions. No other lane touches those in the ring.
  template <class Body>
  SHAKEDOWN_DEVICE void for_own(const Body& body) const {
#pragma unroll
    for (unsigned j = 0; j < PerLane; ++j) {
      if (j * warp_lanes + lane_index() < stride()) body(j, j * warp_lanes + lane_index());
    }
  }

  SHAKEDOWN_DEVICE int keep_words(std::size_t begin, std::size_t end, Counts& own) const {
    const unsigned lanes_before = (1U << lane_index()) - 1;
    int kept = 0;
    int lines = 0;
    for (std::size_t first = begin; first < end; first += warp_lanes) {
      const std::size_t place = first + lane_index();
      const std::uint32_t token = place < end ? stretch.tokens[place] : line_end;
      const bool keeps = token != line_end && is_kept(tables, token, stretch.bits_at(place));
      const unsigned ends = __ballot_sync(all_lanes, token == line_end);
      const unsigned keepers = __ballot_sync(all_lanes, keeps);
      if (keeps) {
        const int i = kept + __popc(keepers & lanes_before);
        kept_words().words[i] = token;
        kept_words().places[i] = static_cast<std::uint16_t>(place - begin);
        kept_words().lines[i] = static_cast<std::uint16_t>(lines + __popc(ends & lanes_before));
      }
      kept += __popc(keepers);
      lines += __popc(ends);
      own.words += __popc(~ends);
    }
    __syncwarp();
    return kept;
  }

  SHAKEDOWN_DEVICE void bring_in(int i) const {
    const float* row = model + kept_words().words[i] * shape.stride();
    float* held = ring_row(i);
    for_own(
        [&](unsigned, unsigned at) { held[at] = held[ring_floats() + at] = load_fresh(row + at); });
  }

  SHAKEDOWN_DEVICE void send_back(int i) const {
    const std::uint32_t word = kept_words().words[i];
    float* row = model + word * shape.stride();
    const float* held = ring_row(i);
    for_own([&](unsigned, unsigned at) {
      if (word < common_words) {
        row[at] = held[at];
      } else {
        atomicAdd(row + at, held[at] - held[ring_floats() + at]);
      }
    });
  }

  SHAKEDOWN_DEVICE void train_window(std::size_t begin, int i, int kept, Counts& own) const {
    const KeptWords& all = kept_words();
    const std::uint64_t bits = stretch.bits_at(begin + all.places[i]);
    const int half = half_width(shape, bits);
    int first = larger(i - half, 0);
    int last = smaller(i + half, kept - 1);
    while (all.lines[first] != all.lines[i]) ++first;
    while (all.lines[last] != all.lines[i]) --last;
    if (first == last) return;
    own.windows += 1;
    own.pairs += last - first;
    for (unsigned done = 0; done <= static_cast<unsigned>(shape.negatives); done += Group) {
      // Lane k draws output k, and finds the steps along it.
      const unsigned slot = done + lane_index();
      std::uint32_t word = slot == 0 ? all.words[i] : line_end;
      if (slot > 0 && lane_index() < Group && slot <= static_cast<unsigned>(shape.negatives)) {
        word = negative_of(shape, tables, bits, slot - 1);
        if (word == all.words[i]) word = line_end;
      }
      train_group(word, slot == 0 ? 1 : 0, word == line_end ? 0 : stretch.rate_at(begin), i, first,
                  last);
    }
  }

  SHAKEDOWN_DEVICE void train_group(std::uint32_t own_word, float label, float rate, int centre,
                                    int first, int last) const {
    std::uint32_t words[Group] = {};
    float old[Group][PerLane] = {};
    float change[Group][PerLane] = {};
    const auto output_row = [&](unsigned k) {
      return model + (shape.words + words[k]) * shape.stride();
    };
#pragma unroll
    for (unsigned k = 0; k < Group; ++k) {
      words[k] = __shfl_sync(all_lanes, own_word, static_cast<int>(k));
      if (words[k] != line_end)
        for_own([&](unsigned j, unsigned at) { old[k][j] = load_fresh(output_row(k) + at); });
    }
    for (int context = first; context <= last; ++context) {
      if (context == centre) continue;
      float* held = ring_row(context);
      float input[PerLane] = {};
      float moved[PerLane] = {};
      for_own([&](unsigned j, unsigned at) { moved[j] = input[j] = held[at]; });
      float parts[8] = {};
#pragma unroll
      for (unsigned k = 0; k < Group; ++k)
        for_own([&](unsigned j, unsigned) { parts[k] = fmaf(input[j], old[k][j], parts[k]); });
      const float own_step = step_of(sum_for_lane(parts), label, rate);
#pragma unroll
      for (unsigned k = 0; k < Group; ++k) {
        const float step = __shfl_sync(all_lanes, own_step, static_cast<int>(k));
        for_own([&](unsigned j, unsigned) {
          moved[j] = fmaf(step, old[k][j], moved[j]);
          change[k][j] = fmaf(step, input[j], change[k][j]);
        });
      }
      for_own([&](unsigned j, unsigned at) { held[at] = moved[j]; });
    }
#pragma unroll
    for (unsigned k = 0; k < Group; ++k) {
      if (words[k] != line_end)
        for_own([&](unsigned j, unsigned at) { output_row(k)[at] = old[k][j] + change[k][j]; });
    }
  }

  // Lane k gets the warp's sum of parts[k % 8], in 9 exchanges where eight plain sums take 40.
  SHAKEDOWN_DEVICE static float sum_for_lane(float (&parts)[8]) {
#pragma unroll
    for (unsigned half = 4; half > 0; half /= 2) {
      const bool is_upper = (lane_index() & half) != 0;
#pragma unroll
      for (unsigned k = 0; k < half; ++k) {
        const float given = __shfl_xor_sync(all_lanes, is_upper ? parts[k] : parts[k + half],
                                            static_cast<int>(half));
        parts[k] = (is_upper ? parts[k + half] : parts[k]) + given;
      }
    }
    const float sum = parts[0] + __shfl_xor_sync(all_lanes, parts[0], 8);
    return sum + __shfl_xor_sync(all_lanes, sum, 16);
  }
};

}  // namespace shakedown::word2vec::cuda
