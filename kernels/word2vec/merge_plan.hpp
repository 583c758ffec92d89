// Which rows of several copies are merged when, and how much of their summed changes each takes.
//
// Summing is right for a row that has moved little: the changes are steps that one model would have
// taken one after another. A row that has moved far has reached its goal in every copy, and there
// the mean is right. So common rows are merged often, and each row's share lies between the two.
#pragma once

#include <span>
#include <vector>

#include "kernels/word2vec/math.hpp"

namespace shakedown::word2vec {

// Of each word, among those that subsampling keeps and among the negatives. Both fall.
struct Shares {
  std::span<const float> kept;
  std::span<const float> noise;
};

struct MergePlan {
  Shape shape;
  Shares shares;
  std::size_t words;       // the commonest so many have copies
  std::size_t first_tier;  // of words, which are in every merge; a power of two
  double copies;
  double windows;  // that one copy trains from one merge to the next

  [[nodiscard]] std::size_t most_rows() const;
  // Each later tier is as large as all before it, and takes twice the last one's merges to get
  // through.
  void rows_of(std::int64_t merge, float rate, std::vector<MergedRow>& rows) const;
  // Both rows of the words in [first, last).
  void rows_of_words(std::size_t first, std::size_t last, float rate,
                     std::vector<MergedRow>& rows) const;
};

}  // namespace shakedown::word2vec
