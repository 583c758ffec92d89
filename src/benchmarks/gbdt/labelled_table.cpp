#include "benchmarks/gbdt/labelled_table.hpp"

#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "benchmarks/gbdt/rules.hpp"
#include "harness/data_files.hpp"

namespace shakedown::gbdt {

LabelledTable::LabelledTable(const Settings& settings, const std::string& parameter)
    : layout_(inspect_table(settings.text(parameter), hints_of(settings))),
      objective_(rules_of(settings).objective) {
  for (const std::string& name : split(settings.text("ignore"), ',')) {
    ignored_.push_back(layout_.find_column(name));
  }
  if (layout_.has_row_labels) ignored_.push_back(0);
  if (settings.has("target")) {
    target_ = layout_.find_column(settings.text("target"));
    if (target_ == 0 && layout_.has_row_labels) ignored_.pop_back();
  } else {
    while (std::ranges::count(ignored_, target_) > 0) ++target_;
  }
  const std::string file = layout_.path.string();
  if (std::ranges::count(ignored_, target_) > 0) {
    throw input_error("{}: --ignore leaves out the label", file);
  }
  if (!layout_.is_libsvm && feature_columns(layout_.columns).empty()) {
    throw error_at(layout_.path, layout_.data_offset,
                   "a label and at least one feature are needed");
  }
  if (!layout_.is_libsvm && layout_.holds_text[target_]) {
    throw error_at(layout_.path, layout_.data_offset,
                   fmt::format("the label, {}, holds text. Code it as numbers, or choose another "
                               "column with --target",
                               layout_.describe(target_)));
  }
  glimpse_ = glimpse_table(layout_, ignored_);

  bool has_minus_one = false;
  bool has_others = false;
  for (std::size_t row = 0; row < glimpse_.chunk.rows(); ++row) {
    has_minus_one |= raw_label(glimpse_.chunk, row) == -1;
    has_others |= raw_label(glimpse_.chunk, row) == 0;
  }
  has_signed_labels_ = objective_ == Objective::logistic && has_minus_one && !has_others;
  check_labels(glimpse_.chunk);
}

float LabelledTable::raw_label(const TableChunk& chunk, std::size_t row) const {
  float first = 0;  // a sparse row's label is its first column
  return chunk.row(row, {&first, 1})[target_];
}

std::vector<std::size_t> LabelledTable::feature_columns(std::size_t columns) const {
  std::vector<std::size_t> features;
  for (std::size_t column = 0; column < columns; ++column) {
    if (column != target_ && std::ranges::count(ignored_, column) == 0) features.push_back(column);
  }
  return features;
}

void LabelledTable::check_labels(const TableChunk& chunk) const {
  // Past this, the square of an error overflows a float.
  constexpr float largest_label = 1e18F;
  const float negative = has_signed_labels_ ? -1 : 0;
  for (std::size_t row = 0; row < chunk.rows(); ++row) {
    const float label = raw_label(chunk, row);
    const bool is_logistic = objective_ == Objective::logistic;
    if (is_logistic ? label == negative || label == 1 : std::abs(label) <= largest_label) continue;
    std::string cause = "is missing";
    if (!std::isnan(label) && is_logistic) {
      cause = fmt::format(
          "is {}, not {} or 1. Choose another column with --target, or predict a "
          "quantity with --objective squared",
          label, negative);
    } else if (!std::isnan(label)) {
      cause = fmt::format("is {}, which is too large to square; scale the labels down", label);
    }
    const std::string column = layout_.is_libsvm ? "" : " in " + layout_.describe(target_);
    throw error_at(layout_.path, chunk.offset_of(row),
                   fmt::format("the label{} {}", column, cause));
  }
}

void LabelledTable::check_matches(const LabelledTable& train) const {
  const std::string own_file = layout_.path.string();
  const std::string train_file = train.layout_.path.string();
  if (layout_.is_libsvm != train.layout_.is_libsvm) {
    throw input_error(
        "only one of {} and {} is LIBSVM, where zeros are left out and count as "
        "missing; save both the same way",
        train_file, own_file);
  }
  const auto own = feature_columns(layout_.columns);
  const auto trained = train.feature_columns(train.layout_.columns);
  const bool spare_own = own.size() == trained.size() + 1 && layout_.ends_with_separator;
  const bool spare_trained = trained.size() == own.size() + 1 && train.layout_.ends_with_separator;
  if (own.size() != trained.size() && !spare_own && !spare_trained) {
    throw error_at(layout_.path, layout_.data_offset,
                   fmt::format("{}, but {} has {}", counted(std::ssize(own), "feature"), train_file,
                               trained.size()));
  }
  for (std::size_t i = 0; i < std::min(own.size(), trained.size()); ++i) {
    const std::string name = lower_case(layout_.name_of(own[i]));
    const std::string expected = lower_case(train.layout_.name_of(trained[i]));
    if (name.empty() || expected.empty() || name == expected) continue;
    throw input_error("{} has {} where {} has {}; both need the same features in the same order",
                      own_file, layout_.describe(own[i]), train_file,
                      train.layout_.describe(trained[i]));
  }
}

}  // namespace shakedown::gbdt
