#include <array>

#include "kernels/nn/cpu/loops.hpp"
#include "kernels/simd_loop.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/nn/cpu/interaction_loops.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace shakedown::nn::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::CappedTag<float, 16> d;
constexpr std::size_t lanes = hn::MaxLanes(d);
using Vector = hn::Vec<decltype(d)>;
constexpr std::size_t most_vectors = Interaction::most_vectors;
constexpr std::size_t group = 4;  // vectors that are worked on together
constexpr std::size_t others = lanes == 16 ? 4 : 2;

// One sample's vectors in fp32. Those past the last repeat the first. The next sample's are fetched
// a line at a time amid the arithmetic, since a burst of prefetches would stall it.
template <class Element>
struct Sample {
  HWY_INLINE Sample(const Interaction& mix, std::size_t sample, bool has_next) {
    const Matrix features = mix.features;
    const std::size_t width = mix.embedded.width;
    float* to = dense.data();
    SHAKEDOWN_SIMD_LOOP()
    for (std::size_t i = 0; i < width; ++i) to[i] = features.get<Element>(sample, i);
    vectors.fill(to);
    next.fill(to);
    for (std::size_t slot = 0; slot < mix.embedded.slots; ++slot) {
      vectors[slot + 1] = mix.embedded.of(sample, slot);
      if (has_next) next[slot] = mix.embedded.of(sample + 1, slot);
    }
  }

  alignas(64) std::array<float, most_interaction_width> dense;
  std::array<const float*, most_vectors> vectors;
  std::array<const float*, most_vectors> next;
};

// Lane i of the result is the sum of the lanes of vector i, for as many vectors as fit; it takes
// far fewer shuffles than summing each by itself.
template <std::size_t Count, std::size_t Width = lanes>
HWY_INLINE void store_sums(const Vector (&sums)[Count], float* to) {
  if constexpr (Width == 1) {
#pragma GCC unroll 16
    for (std::size_t i = 0; i < Count; ++i) hn::StoreU(sums[i], d, to + i * lanes);
  } else {
#if HWY_TARGET != HWY_SCALAR
    Vector folded[(Count + 1) / 2];
#pragma GCC unroll 8
    for (std::size_t i = 0; i < Count; i += 2) {
      const Vector high = sums[smaller(i + 1, Count - 1)];
      folded[i / 2] = hn::Add(hn::ConcatEven(d, high, sums[i]), hn::ConcatOdd(d, high, sums[i]));
    }
    store_sums<(Count + 1) / 2, Width / 2>(folded, to);
#endif
  }
}

template <class Element>
void interact_as(const Interaction mix, Range samples) {
  for (std::size_t sample = samples.begin; sample < samples.end; ++sample) {
    const Sample<Element> own(mix, sample, sample + 1 < samples.end);
    float dots[most_vectors][most_vectors];
    std::size_t blocks = 0;
    for (std::size_t i = 0; i < mix.vectors(); i += group) {
      for (std::size_t j = 0; j < i + group; j += others) {
        Vector sums[group * others];
#pragma GCC unroll 16
        for (Vector& sum : sums) sum = hn::Zero(d);
        const float* ahead = own.next[smaller(blocks++, most_vectors - 1)];
        for (std::size_t at = 0; at < mix.embedded.width; at += lanes) {
          __builtin_prefetch(ahead + at);
#pragma GCC unroll 16
          for (std::size_t pair = 0; pair < group * others; ++pair) {
            sums[pair] = hn::MulAdd(hn::LoadU(d, own.vectors[i + pair / others] + at),
                                    hn::LoadU(d, own.vectors[j + pair % others] + at), sums[pair]);
          }
        }
        float block[16];
        store_sums(sums, block);
#pragma GCC unroll 4
        for (std::size_t row = 0; row < group; ++row)
          memcpy(&dots[i + row][j], block + row * others, others * sizeof(float));
      }
    }
    // Each row's spare places are written over by the next.
    float packed[most_vectors * most_vectors / 2 + most_vectors];
    for (std::size_t i = 1; i < mix.vectors(); ++i)
      memcpy(packed + mix.column_of(i, 0) - mix.embedded.width, dots[i], sizeof dots[i]);
    const std::size_t width = mix.embedded.width;
    const std::size_t pairs = mix.column_of(mix.vectors(), 0) - width;
    SHAKEDOWN_SIMD_LOOP()
    for (std::size_t i = 0; i < pairs; ++i) mix.features.set<Element>(sample, width + i, packed[i]);
  }
}

// One line of each of the next sample's vectors, and of their gradients.
struct Ahead {
  const float* const* vectors;
  const float* gradients;
  std::size_t width;
  std::size_t line = 0;
};

// `Across` vectors of each of a group's gradients.
template <std::size_t Across>
HWY_INLINE void mix_group(const float (*weights)[most_vectors], const float* const* vectors,
                          std::size_t count, std::size_t at, float* const* to, Ahead& ahead) {
  Vector sums[group][Across];
#pragma GCC unroll 16
  for (std::size_t k = 0; k < group * Across; ++k) sums[k / Across][k % Across] = hn::Zero(d);
  for (std::size_t j = 0; j < count; ++j) {
    __builtin_prefetch(ahead.vectors[j] + ahead.line);
    __builtin_prefetch(ahead.gradients + j * ahead.width + ahead.line);
#pragma GCC unroll 16
    for (std::size_t k = 0; k < group * Across; ++k) {
      Vector& sum = sums[k / Across][k % Across];
      sum = hn::MulAdd(hn::Set(d, weights[k / Across][j]),
                       hn::LoadU(d, vectors[j] + at + k % Across * lanes), sum);
    }
  }
#pragma GCC unroll 16
  for (std::size_t k = 0; k < group * Across; ++k)
    hn::StoreU(sums[k / Across][k % Across], d, to[k / Across] + at + k % Across * lanes);
  ahead.line = ahead.line + 16 < ahead.width ? ahead.line + 16 : 0;
}

template <class Element>
void interact_back_as(const Interaction mix, Range samples) {
  const std::size_t width = mix.embedded.width;
  float weights[most_vectors][most_vectors] = {};
  alignas(64) float of_dense[most_interaction_width] = {};
  alignas(64) float spare[most_interaction_width];
  for (std::size_t sample = samples.begin; sample < samples.end; ++sample) {
    const Sample<Element> own(mix, sample, sample + 1 < samples.end);
    std::array<float*, most_vectors> to{};
    to.fill(spare);
    to[0] = of_dense;
    for (std::size_t i = 1; i < mix.vectors(); ++i) {
      to[i] = mix.embedding_gradient.from(sample, (i - 1) * width).floats();
      const float* pairs = mix.gradient.from(sample, mix.column_of(i, 0)).floats();
      for (std::size_t j = 0; j < i; ++j) weights[i][j] = weights[j][i] = pairs[j];
    }
    Ahead ahead{own.next.data(),
                mix.embedding_gradient.from(smaller(sample + 1, samples.end - 1)).floats(), width};
    for (std::size_t i = 0; i < mix.vectors(); i += group) {
      std::size_t at = 0;
      for (; at + others * lanes <= width; at += others * lanes)
        mix_group<others>(weights + i, own.vectors.data(), mix.vectors(), at, &to[i], ahead);
      for (; at < width; at += lanes)
        mix_group<1>(weights + i, own.vectors.data(), mix.vectors(), at, &to[i], ahead);
    }
    SHAKEDOWN_SIMD_LOOP()
    for (std::size_t i = 0; i < width; ++i) mix.finish_dense<Element>(sample, i, of_dense[i]);
  }
}

}  // namespace

void interact_loop(const Interaction& mix, Range samples) {
  (mix.features.type == DataType::bfloat16 ? interact_as<Brain> : interact_as<float>)(mix, samples);
}

void interact_back_loop(const Interaction& mix, Range samples) {
  (mix.features.type == DataType::bfloat16 ? interact_back_as<Brain>
                                           : interact_back_as<float>)(mix, samples);
}

}  // namespace shakedown::nn::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace shakedown::nn {

HWY_EXPORT(interact_loop);
HWY_EXPORT(interact_back_loop);

void interact_loop(const Interaction& interaction, Range samples) {
  HWY_DYNAMIC_DISPATCH(interact_loop)(interaction, samples);
}

void interact_back_loop(const Interaction& interaction, Range samples) {
  HWY_DYNAMIC_DISPATCH(interact_back_loop)(interaction, samples);
}

}  // namespace shakedown::nn
#endif
