#include "kernels/word2vec/cpu/own_rows.hpp"

#include <algorithm>

#include "kernels/word2vec/cpu/row_loops.hpp"

namespace shakedown::word2vec::cpu {

void OwnRows::take(const MergePlan& plan) {
  plan_ = plan;
  const std::size_t matrix = plan.words * shape_.stride();
  if (values_.size() < 4 * matrix) values_ = HostArray<float>(4 * matrix);
  for (std::size_t part = 0; part < 4; ++part)
    std::copy_n(model_ + part % 2 * shape_.values() / 2, matrix, values_.data() + part * matrix);
}

RowFinder OwnRows::finder() {
  return {model_,          values_.data(),      plan_.words,
          shape_.stride(), shape_.values() / 2, plan_.words * shape_.stride()};
}

void OwnRows::merge_some(float rate) {
  plan_.rows_of(merges_++, rate, rows_);
  merge_rows();
}

void OwnRows::give_back(float rate) {
  plan_.rows_of_words(0, plan_.words, rate, rows_);
  merge_rows();
}

void OwnRows::merge_rows() {
  if (rows_.empty()) return;
  const std::size_t stride = shape_.stride();
  const RowFinder rows = finder();
  directions_.resize(2 * stride);
  const std::size_t leading = smaller(plan_.words, plan_.first_tier);
  const std::array stiff{find_direction(rows.output(0), leading, stride, directions_.data()),
                         find_direction(rows.input(0), leading, stride, &directions_[stride])};
  constexpr std::size_t lead = 4;
  for (std::size_t i = 0; i < rows_.size(); ++i) {
    const bool is_output = rows_[i].row >= shape_.words;
    float* own = is_output ? rows.output(rows_[i].row - shape_.words) : rows.input(rows_[i].row);
    const float* upcoming = model_ + rows_[smaller(i + lead, rows_.size() - 1)].row * stride;
    for (std::size_t at = 0; at < stride; at += 16) fetch_to_write(upcoming + at);
    share_change(rows_[i], stiff[is_output ? 1 : 0], own, own + 2 * rows.own_outputs,
                 model_ + rows_[i].row * stride);
  }
}

}  // namespace shakedown::word2vec::cpu
