#include "kernels/gbdt/cpu/split_search.hpp"

#include <bit>

#include "kernels/simd_loop.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/gbdt/cpu/split_search.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace shakedown::gbdt::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

// Exact below 2^51, and vectorisable without AVX-512's conversion.
HWY_INLINE double to_double(std::int64_t sum) {
  constexpr double offset = 0x1.8p52;
  return reinterpret_bits<double>(sum + reinterpret_bits<std::int64_t>(offset)) - offset;
}

HWY_INLINE void unpack(BuiltHistogram from, std::size_t offset, std::size_t codes, Sums unit,
                       KeptHistogram to) {
  const std::int64_t* g = from.g + offset;
  if (from.h == nullptr) {
    SHAKEDOWN_SIMD_LOOP()
    for (std::size_t code = 0; code < codes; ++code) {
      to.g[code] = to_double(packed_g(g[code])) * unit.g;
      to.h[code] = to_double(packed_h(g[code])) * unit.h;
    }
    return;
  }
  const std::int64_t* h = from.h + offset;
  SHAKEDOWN_SIMD_LOOP()
  for (std::size_t code = 0; code < codes; ++code) {
    to.g[code] = to_double(g[code]) * unit.g;
    to.h[code] = to_double(h[code]) * unit.h;
  }
}

HWY_INLINE void subtract(KeptHistogram parent, KeptHistogram child, std::size_t codes,
                         KeptHistogram sibling) {
  SHAKEDOWN_SIMD_LOOP()
  for (std::size_t code = 0; code < codes; ++code) {
    sibling.g[code] = parent.g[code] - child.g[code];
    sibling.h[code] = parent.h[code] - child.h[code];
  }
}

// Tries `count` splits, of which the first is `first` and has `running[0] - skipped` on its left.
// Vectors only rule out the splits that cannot win, with no division and a margin for rounding.
// The shared formula decides among the few others, so all targets choose alike.
HWY_INLINE void scan(KeptHistogram running, std::size_t count, Sums skipped, Split first,
                     Sums total, const Rules& rules, Candidate& best) {
  const hn::CappedTag<double, 8> d;
  const auto lambda = hn::Set(d, rules.lambda);
  const auto least = hn::Set(d, least_hessian(rules));
  constexpr double margin = 1 - 1e-13;
  auto bar = hn::Set(d, best.score * margin);
  for (std::size_t at = 0; at < count; at += hn::Lanes(d)) {
    const auto left_g = hn::Sub(hn::LoadU(d, running.g + at), hn::Set(d, skipped.g));
    const auto left_h = hn::Sub(hn::LoadU(d, running.h + at), hn::Set(d, skipped.h));
    const auto right_g = hn::Sub(hn::Set(d, total.g), left_g);
    const auto right_h = hn::Sub(hn::Set(d, total.h), left_h);
    const auto left_weight = hn::Add(left_h, lambda);
    const auto right_weight = hn::Add(right_h, lambda);
    const auto numerator = hn::MulAdd(hn::Mul(left_g, left_g), right_weight,
                                      hn::Mul(hn::Mul(right_g, right_g), left_weight));
    const auto hopeful =
        hn::And(hn::Ge(numerator, hn::Mul(bar, hn::Mul(left_weight, right_weight))),
                hn::Ge(hn::Min(left_h, right_h), least));
    if (HWY_LIKELY(hn::AllFalse(d, hopeful))) continue;

    std::array<std::uint8_t, 8> mask{};
    hn::StoreMaskBits(d, hn::And(hopeful, hn::FirstN(d, count - at)), mask.data());
    for (unsigned lanes = mask[0]; lanes != 0; lanes &= lanes - 1) {
      const std::size_t i = at + static_cast<std::size_t>(std::countr_zero(lanes));
      Split split = first;
      split.left_bins = static_cast<std::int16_t>(first.left_bins + static_cast<int>(i));
      const Sums left = Sums{running.g[i], running.h[i]} - skipped;
      const Candidate candidate = candidate_of(split, left, total, rules);
      if (is_better(candidate, best)) best = candidate;
    }
    bar = hn::Set(d, best.score * margin);
  }
}

HWY_INLINE void search_feature(KeptHistogram running, std::size_t feature, Sums total,
                               const SearchRange& range, Candidate& best) {
  const FeatureBins& bins = range.features[feature];
  const auto index = static_cast<std::int32_t>(feature);
  const std::size_t cuts = bins.cuts.size();
  const Sums missing = bins.has_missing ? Sums{running.g[0], running.h[0]} : Sums{};
  const std::size_t first_bin = bins.has_missing ? 1 : 0;
  scan({running.g + first_bin, running.h + first_bin}, cuts, missing, {index, 1, false}, total,
       *range.rules, best);
  if (missing != Sums{}) scan(running, cuts + 1, {}, {index, 0, true}, total, *range.rules, best);
}

SearchResult search_splits(const SearchJob& job, const SearchRange& range) {
  constexpr std::size_t padded_codes = most_codes + 8;
  alignas(64) double spare[2][2][padded_codes] = {};
  const std::size_t nodes = job.parent.g == nullptr ? 1 : 2;
  SearchResult result;
  // Only a split that beats its node can be taken, so the search starts from there.
  for (std::size_t i = 0; i < nodes; ++i) {
    result.best[i].score = score_of(job.nodes[i].total, *range.rules);
  }
  for (std::size_t feature = range.first_feature; feature < range.last_feature; ++feature) {
    const std::size_t offset = range.offsets[feature];
    const std::size_t codes = range.offsets[feature + 1] - offset;
    std::array<KeptHistogram, 2> running{};
    for (std::size_t i = 0; i < nodes; ++i) {
      const KeptHistogram keep = job.nodes[i].keep;
      running[i] = keep.g == nullptr ? KeptHistogram{spare[i][0], spare[i][1]}
                                     : KeptHistogram{keep.g + offset, keep.h + offset};
    }
    unpack(job.built, offset, codes, range.unit, running[0]);
    if (nodes == 2) {
      subtract({job.parent.g + offset, job.parent.h + offset}, running[0], codes, running[1]);
    }
    for (std::size_t i = 0; i < nodes; ++i) {
      const Sums total = job.nodes[i].total;
      result.sums_agree &= Sums{running[i].g[codes - 1], running[i].h[codes - 1]} == total;
      search_feature(running[i], feature, total, range, result.best[i]);
    }
  }
  return result;
}

}  // namespace shakedown::gbdt::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace shakedown::gbdt::cpu {

HWY_EXPORT(search_splits);

SearchResult search_splits(const SearchJob& job, const SearchRange& range) {
  return HWY_DYNAMIC_DISPATCH(search_splits)(job, range);
}

}  // namespace shakedown::gbdt::cpu
#endif
