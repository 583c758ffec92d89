#include <array>

#include "kernels/parallel.hpp"
#include "kernels/word2vec/cpu/block_trainer.hpp"
#include "kernels/word2vec/cpu/row_loops.hpp"

namespace shakedown::word2vec {
namespace {

using namespace cpu;

// Threads keep copies of these words' rows. The more copies, the smaller the share of its changes
// that a row gets, so only words with updates to spare qualify.
std::size_t own_words_of(const Setup& setup) {
  constexpr std::size_t most =
      2048;  // rarer rows are fetched in good time, whichever core has them
  if (setup.workers == 1) return 0;
  const double least_windows = 400.0 * (setup.workers - 1);
  const auto shares = setup.shares.kept.first(std::min(most, setup.shape.words));
  return static_cast<std::size_t>(std::ranges::count_if(
      shares, [&](float share) { return share * setup.all_windows >= least_windows; }));
}

constexpr std::size_t first_own_tier = 32;

class CpuOps final : public Ops {
 public:
  CpuOps(const Setup& setup, float* model, int threads)
      : setup_(setup),
        shape_(setup.shape),
        stride_(shape_.stride()),
        model_(model),
        agreed_(model + shape_.values()),
        threads_(threads),
        scores_(setup.probes.size()),
        own_changes_(setup.most_merged_rows * stride_),
        summed_changes_(own_changes_.size()),
        directions_(2 * stride_) {
    spaces_.reserve(static_cast<std::size_t>(threads));
    for (int thread = 0; thread < threads; ++thread) {
      spaces_.emplace_back(shape_);
      own_rows_.push_back(std::make_unique<OwnRows>(shape_, model));
    }
  }

  void reset(std::uint64_t key, std::size_t first, std::size_t last) override {
    parallel_ranges(threads_, (last - first) * stride_, 1 << 18,
                    [&](std::size_t begin, std::size_t end, int) {
                      begin += first * stride_;
                      end += first * stride_;
                      for (std::size_t i = begin; i < end; ++i)
                        model_[i] = start_value(shape_, key, i);
                      if (setup_.most_merged_rows > 0)
                        std::copy(model_ + begin, model_ + end, agreed_ + begin);
                    });
    for (Workspace& space : spaces_) space.counts = {};
  }

  const std::uint32_t* load(std::span<const std::uint32_t> tokens) override {
    return tokens.data();
  }

  void train(const Stretch& stretch) override {
    const std::size_t size = block_tokens_for(stretch.size, spaces_.size());
    const std::size_t blocks = divide_up(stretch.size, size);
    // Copying the rows in and out must be a small part of a thread's work.
    const std::size_t worthwhile = stretch.size / spaces_.size() / 16;
    const MergePlan plan{shape_,
                         setup_.shares,
                         std::min(own_words_of(setup_), worthwhile),
                         first_own_tier,
                         static_cast<double>(setup_.workers),
                         setup_.kept_share * static_cast<double>(size)};
    std::atomic<std::size_t> next = 0;
    on_every_thread(threads_, [&](std::size_t thread) {
      OwnRows& rows = *own_rows_[thread];
      rows.take(plan);
      for (std::size_t block = next++; block < blocks; block = next++) {
        train_block(setup_, rows.finder(), stretch, block_start(stretch, size, block),
                    block_start(stretch, size, block + 1), spaces_[thread]);
        rows.merge_some(stretch.rate_at(block * size));
      }
      rows.give_back(stretch.last_rate);
    });
  }

  void wait() override {}

  Counts counts() override {
    Counts all;
    for (const Workspace& space : spaces_) {
      all = {all.words + space.counts.words, all.windows + space.counts.windows,
             all.pairs + space.counts.pairs};
    }
    return all;
  }

  std::span<const float> scores() override {
    parallel_ranges(threads_, scores_.size(), 256, [&](std::size_t begin, std::size_t end, int) {
      for (std::size_t i = begin; i < end; ++i) {
        scores_[i] = product_of(model_ + setup_.probes[i].input * stride_,
                                model_ + setup_.probes[i].output * stride_, stride_);
      }
    });
    return scores_;
  }

  Changes start_merge(std::span<const MergedRow> rows) override {
    merged_ = rows;
    const std::size_t leading = smaller(shape_.words, +direction_rows);
    stiff_ = {find_direction(agreed_ + shape_.values() / 2, leading, stride_, directions_.data()),
              find_direction(agreed_, leading, stride_, &directions_[stride_])};
    for_merged_rows([&](const MergedRow&, std::size_t in_model, std::size_t in_changes) {
#pragma omp simd
      for (std::size_t i = 0; i < stride_; ++i) {
        summed_changes_[in_changes + i] = own_changes_[in_changes + i] =
            model_[in_model + i] - agreed_[in_model + i];
      }
    });
    return {summed_changes_.data(), rows.size() * stride_, nullptr};
  }

  void finish_merge(bool is_last) override {
    for_merged_rows([&](const MergedRow& row, std::size_t in_model, std::size_t in_changes) {
      apply_changes(row, stiff_[row.row < shape_.words ? 0 : 1], &summed_changes_[in_changes],
                    &own_changes_[in_changes], agreed_ + in_model, model_ + in_model);
      if (is_last) std::copy_n(agreed_ + in_model, stride_, model_ + in_model);
    });
  }

  std::span<float> vectors() override { return {model_, shape_.values() / 2}; }

 private:
  template <class Body>
  void for_merged_rows(const Body& body) {
    parallel_ranges(threads_, merged_.size(), 128, [&](std::size_t begin, std::size_t end, int) {
      for (std::size_t i = begin; i < end; ++i)
        body(merged_[i], merged_[i].row * stride_, i * stride_);
    });
  }

  Setup setup_;
  Shape shape_;
  std::size_t stride_;
  float* model_;
  float* agreed_;  // each row as it was last merged: the same on all replicas
  int threads_;
  std::vector<Workspace> spaces_;
  std::vector<std::unique_ptr<OwnRows>> own_rows_;
  std::vector<float> scores_;
  std::span<const MergedRow> merged_;
  HostArray<float> own_changes_;
  HostArray<float> summed_changes_;
  std::vector<float> directions_;
  std::array<Direction, 2> stiff_{};  // for input rows, and for output rows
};

}  // namespace

std::unique_ptr<Ops> make_cpu_ops(const Setup& setup, float* model, int threads) {
  return std::make_unique<CpuOps>(setup, model, threads);
}

}  // namespace shakedown::word2vec
