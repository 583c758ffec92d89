#include "kernels/word2vec/merge_plan.hpp"

#include <bit>

namespace shakedown::word2vec {
namespace {

// How fast a row's error shrinks, for each product that it is in and each unit of learning rate:
// along the stiff direction, and across it. They were fitted on English text. Half the second gives
// slightly better vectors on 8 replicas, and diverges on 32.
constexpr double stiffness_along = 0.3;
constexpr double stiffness_across = 0.04;

// Merges from one of this word's to its next.
std::size_t period_of(const MergePlan& plan, std::size_t word) {
  return std::bit_ceil(word / plan.first_tier + 1);
}

void add_word(const MergePlan& plan, std::size_t word, std::size_t period, float rate,
              std::vector<MergedRow>& rows) {
  const double pairs = static_cast<double>(period) * plan.windows * (plan.shape.window + 1);
  const auto add = [&](std::size_t row, double products_per_pair) {
    const auto share = [&](double stiffness) {
      const double progress = stiffness * rate * pairs * products_per_pair;
      return static_cast<float>((1 + progress) / (1 + plan.copies * progress));
    };
    rows.push_back(
        {static_cast<std::uint32_t>(row), share(stiffness_along), share(stiffness_across)});
  };
  const double kept = plan.shares.kept[word];
  add(word, kept * (plan.shape.negatives + 1));
  add(plan.shape.words + word,
      kept + static_cast<double>(plan.shares.noise[word]) * plan.shape.negatives);
}

}  // namespace

std::size_t MergePlan::most_rows() const {
  return first_tier * (1 + std::bit_width(period_of(*this, words - 1)));
}

void MergePlan::rows_of(std::int64_t merge, float rate, std::vector<MergedRow>& rows) const {
  rows.clear();
  for (std::size_t period = 1, first = 0; first < words; first = period * first_tier, period *= 2) {
    const std::size_t last = smaller(period * first_tier, words);
    for (std::size_t word = first + static_cast<std::size_t>(merge) % period; word < last;
         word += period)
      add_word(*this, word, period, rate, rows);
  }
}

void MergePlan::rows_of_words(std::size_t first, std::size_t last, float rate,
                              std::vector<MergedRow>& rows) const {
  rows.clear();
  for (std::size_t word = first; word < smaller(last, words); ++word)
    add_word(*this, word, period_of(*this, word), rate, rows);
}

}  // namespace shakedown::word2vec
