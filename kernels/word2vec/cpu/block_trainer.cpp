#include "kernels/word2vec/cpu/block_trainer.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "kernels/word2vec/cpu/row_loops.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/word2vec/cpu/block_trainer.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace shakedown::word2vec::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::CappedTag<float, 16> d;
constexpr std::size_t lanes = hn::MaxLanes(d);
using Vector = hn::Vec<decltype(d)>;

constexpr std::size_t line_floats = 16;
constexpr std::size_t most_contexts = 10;
// Two contexts meet a group at once, and their steps take this many floats.
constexpr std::size_t tile_scores = 2 * group_size;
constexpr std::size_t tile_floats = (tile_scores + lanes - 1) / lanes * lanes;

struct Group {
  float* const* contexts;
  float* const* outputs;
  std::size_t stride;
  float rate;
  const float* labels;     // of a tile
  float* const* upcoming;  // outputs to fetch meanwhile
  const float* next_input;
};

// Lane i of the result is the sum of the lanes of sums[First + i], once `Count` is the lanes.
template <std::size_t First, std::size_t Count>
HWY_INLINE Vector fold(const Vector* sums) {
  if constexpr (First >= tile_scores) {
    return hn::Zero(d);
  } else if constexpr (Count == 1) {
    return sums[First];
  } else {
#if HWY_TARGET != HWY_SCALAR
    const Vector low = fold<First, Count / 2>(sums);
    const Vector high = fold<First + Count / 2, Count / 2>(sums);
    return hn::Add(hn::ConcatEven(d, high, low), hn::ConcatOdd(d, high, low));
#endif
  }
}

// step_of on vectors. exp(x) is a short series in x / 16, squared four times.
HWY_INLINE Vector steps_of(Vector scores, Vector labels, Vector rate) {
  const Vector limit = hn::Set(d, greatest_score);
  const Vector one = hn::Set(d, 1);
  const Vector x = hn::Mul(scores, hn::Set(d, -1.0F / 16));
  const Vector square = hn::Mul(x, x);
  Vector power = hn::MulAdd(hn::MulAdd(square, hn::Set(d, 1.0F / 24),
                                       hn::MulAdd(x, hn::Set(d, 1.0F / 6), hn::Set(d, 0.5F))),
                            square, hn::Add(one, x));
#pragma GCC unroll 4
  for (int i = 0; i < 4; ++i) power = hn::Mul(power, power);
  const Vector within = hn::Div(one, hn::Add(one, power));
  const Vector predicted = hn::IfThenZeroElse(hn::Lt(scores, hn::Neg(limit)),
                                              hn::IfThenElse(hn::Gt(scores, limit), one, within));
  return hn::Mul(rate, hn::Sub(labels, predicted));
}

template <std::size_t Contexts>
HWY_INLINE void find_steps(const Group& group, float* const* contexts, float* steps) {
  Vector sums[tile_scores];
#pragma GCC unroll 12
  for (Vector& sum : sums) sum = hn::Zero(d);
  for (std::size_t at = 0; at < group.stride; at += lanes) {
#pragma GCC unroll 6
    for (std::size_t k = 0; k < group_size; ++k) {
      const Vector output = hn::Load(d, group.outputs[k] + at);
#pragma GCC unroll 2
      for (std::size_t c = 0; c < Contexts; ++c) {
        sums[c * group_size + k] =
            hn::MulAdd(hn::Load(d, contexts[c] + at), output, sums[c * group_size + k]);
      }
    }
  }
  [&]<std::size_t... Part>(std::index_sequence<Part...>) HWY_ATTR {
    (hn::Store(steps_of(fold<Part * lanes, lanes>(sums), hn::Load(d, group.labels + Part * lanes),
                        hn::Set(d, group.rate)),
               d, steps + Part * lanes),
     ...);
  }(std::make_index_sequence<(Contexts * group_size + lanes - 1) / lanes>());
}

// All steps come from the old rows. The rows are then updated in place, a column at a time, with
// the old and the new outputs in registers while the contexts stream past.
template <std::size_t Contexts>
void train_group(const Group& given) {
  std::array<float*, group_size> outputs;
  std::array<float*, Contexts> contexts;
  std::copy_n(given.outputs, group_size, outputs.begin());
  std::copy_n(given.contexts, Contexts, contexts.begin());
  Group group = given;
  group.outputs = outputs.data();
  alignas(64) float steps[(Contexts + 1) / 2 * tile_floats];
#pragma GCC unroll 5
  for (std::size_t c = 0; c + 1 < Contexts; c += 2)
    find_steps<2>(group, &contexts[c], steps + c / 2 * tile_floats);
  if constexpr (Contexts % 2 == 1)
    find_steps<1>(group, &contexts[Contexts - 1], steps + Contexts / 2 * tile_floats);

  for (std::size_t at = 0; at < group.stride; at += lanes) {
    Vector old[group_size];
    Vector updated[group_size];
#pragma GCC unroll 6
    for (std::size_t k = 0; k < group_size; ++k) {
      updated[k] = old[k] = hn::Load(d, outputs[k] + at);
      if (at % line_floats == 0) fetch_to_write(group.upcoming[k] + at);
    }
    if (at % line_floats == 0) fetch_to_write(group.next_input + at);
#pragma GCC unroll 10
    for (std::size_t c = 0; c < Contexts; ++c) {
      const Vector input = hn::Load(d, contexts[c] + at);
      Vector moved = input;
#pragma GCC unroll 6
      for (std::size_t k = 0; k < group_size; ++k) {
        const Vector step = hn::Set(d, steps[c / 2 * tile_floats + c % 2 * group_size + k]);
        moved = hn::MulAdd(step, old[k], moved);
        updated[k] = hn::MulAdd(step, input, updated[k]);
      }
      hn::Store(moved, d, contexts[c] + at);
    }
    // Of two negatives that are the same word, one update is lost, as between threads.
#pragma GCC unroll 6
    for (std::size_t k = 0; k < group_size; ++k) hn::Store(updated[k], d, outputs[k] + at);
  }
}

// Everything is drawn first, so that rows are known long before they are needed.
std::size_t draw_windows(const Setup& setup, RowFinder rows, const Stretch& stretch,
                         std::size_t begin, std::size_t end, Workspace& space) {
  const Shape shape = setup.shape;
  const Tables tables = setup.tables;
  std::size_t kept = 0;
  std::uint32_t line = 0;
  for (std::size_t place = begin; place < end; ++place) {
    const std::uint32_t token = stretch.tokens[place];
    const bool is_word = token != line_end;
    space.words[kept] = token;
    space.bits[kept] = stretch.bits_at(place);
    space.lines[kept] = line += is_word ? 0 : 1;
    kept += static_cast<std::size_t>(is_word) &
            static_cast<std::size_t>(is_kept(tables, is_word ? token : 0, space.bits[kept]));
  }
  space.counts.words += static_cast<std::int64_t>(end - begin - line);

  const auto negatives = static_cast<unsigned>(shape.negatives);
  const std::size_t slots = round_up<std::size_t>(negatives + 1, group_size);
  std::size_t line_first = 0;
  std::size_t line_last = 0;
  for (std::size_t i = 0; i < kept; ++i) {
    if (i == line_last) {
      for (line_first = i; line_last < kept && space.lines[line_last] == space.lines[i];)
        ++line_last;
    }
    const auto half = static_cast<std::size_t>(half_width(shape, space.bits[i]));
    space.windows[i] = {static_cast<std::uint32_t>(i - smaller(half, i - line_first)),
                        static_cast<std::uint32_t>(smaller(i + half + 1, line_last))};
    float** outputs = &space.outputs[i * slots];
    space.inputs[i] = rows.input(space.words[i]);
    outputs[0] = rows.output(space.words[i]);
    for (unsigned k = 0; k < negatives; ++k) {
      const std::uint32_t negative = negative_of(shape, tables, space.bits[i], k);
      outputs[k + 1] = negative == space.words[i] ? space.nothing.data() : rows.output(negative);
    }
  }
  return kept;
}

void train_block(const Setup& setup, RowFinder rows, const Stretch& stretch, std::size_t begin,
                 std::size_t end, Workspace& space) {
  static constexpr auto kernels = []<std::size_t... Less>(std::index_sequence<Less...>) {
    return std::array{train_group<Less + 1>...};
  }(std::make_index_sequence<most_contexts>());
  alignas(64) static constexpr float labels[2][16] = {{1, 0, 0, 0, 0, 0, 1}, {}};
  constexpr std::size_t lead = 3;  // groups between a fetch and its use

  const std::size_t kept = draw_windows(setup, rows, stretch, begin, end, space);
  const std::size_t stride = setup.shape.stride();
  const std::size_t groups =
      divide_up(static_cast<std::size_t>(setup.shape.negatives) + 1, group_size);
  const auto widest = static_cast<std::size_t>(setup.shape.window);
  const float rate = stretch.rate_at(begin);
  for (std::size_t i = 0; i < kept; ++i) {
    const auto [first, last] = space.windows[i];
    const std::size_t count = last - first - 1;
    space.counts.pairs += static_cast<std::int64_t>(count);
    space.counts.windows += count > 0 ? 1 : 0;
    for (std::size_t done = 0; done < count; done += most_contexts) {
      std::array<float*, most_contexts> contexts;
#pragma GCC unroll 10
      for (std::size_t c = 0; c < most_contexts; ++c) {
        const std::size_t place = first + done + c;
        contexts[c] = space.inputs[place + (place >= i ? 1 : 0)];
      }
      for (std::size_t group = i * groups; group < (i + 1) * groups; ++group) {
        kernels[smaller(count - done, most_contexts) - 1](
            {contexts.data(), &space.outputs[group * group_size], stride, rate,
             labels[group == i * groups ? 0 : 1],
             &space.outputs[smaller(group + lead, kept * groups - 1) * group_size],
             space.inputs[smaller(i + widest + lead, kept - 1)]});
        float* const* used = &space.outputs[group * group_size];
        if (HWY_UNLIKELY(std::count(used, used + group_size, space.nothing.data()) > 0))
          std::ranges::fill(space.nothing.span(), 0);
      }
    }
  }
}

}  // namespace shakedown::word2vec::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace shakedown::word2vec::cpu {

HWY_EXPORT(train_block);

// There is room to read a little past the last kept word.
Workspace::Workspace(const Shape& shape)
    : words(longest_block + block_slack + 16),
      bits(words.size()),
      lines(words.size()),
      windows(words.size()),
      inputs(words.size()),
      nothing(shape.stride()) {
  outputs.assign(words.size() * round_up(static_cast<std::size_t>(shape.negatives) + 1, group_size),
                 nothing.data());
}

void train_block(const Setup& setup, RowFinder rows, const Stretch& stretch, std::size_t begin,
                 std::size_t end, Workspace& space) {
  HWY_DYNAMIC_DISPATCH(train_block)(setup, rows, stretch, begin, end, space);
}

}  // namespace shakedown::word2vec::cpu
#endif
