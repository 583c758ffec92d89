// The batches of a network's training, prepared ahead of it.
#pragma once

#include <cstdint>
#include <deque>
#include <vector>

#include "data/prefetcher.hpp"

namespace shakedown {

// The rows of an embedding table that a batch needs.
struct BatchKeys {
  std::vector<std::uint32_t> distinct;  // as their owners number them, one owner after another
  std::vector<std::int64_t> counts;     // by owner
  std::vector<std::uint32_t> places;    // in `distinct`, by sample and then slot
};

// A rank's consecutive share of one batch. It may be empty.
struct Batch {
  std::size_t all_rows = 0;
  std::size_t first_row = 0;
  std::vector<float> inputs;
  std::vector<float> labels;
  std::vector<float> reference;  // a prediction to set beside the model's, if there is one
  std::vector<BatchKeys> keys;   // by table

  [[nodiscard]] std::size_t rows() const { return labels.size(); }
};

using BatchSource = Prefetcher<Batch>::Source;

class BatchFeed {
 public:
  // Batches are prepared `together`, so that small ones do not each cost a thread's waking.
  BatchFeed(BatchSource source, std::size_t together, int workers)
      : groups_(
            [source = std::move(source), together]() -> Groups::Task {
              std::vector<Prefetcher<Batch>::Task> tasks;
              while (tasks.size() < together) {
                auto task = source();
                if (!task) break;
                tasks.push_back(std::move(task));
              }
              if (tasks.empty()) return {};
              return [tasks = std::move(tasks)] {
                std::deque<Batch> batches;
                for (const auto& task : tasks) batches.push_back(task());
                return batches;
              };
            },
            workers, depth_for(workers)) {}

  static std::size_t depth_for(int workers) { return static_cast<std::size_t>(workers) + 1; }

  void hold(bool is_held) { groups_.hold(is_held); }
  [[nodiscard]] bool is_ready() { return !group_.empty() || groups_.is_ready(); }

  std::optional<Batch> next() {
    if (group_.empty()) group_ = groups_.next().value_or(std::deque<Batch>());
    if (group_.empty()) return std::nullopt;
    Batch batch = std::move(group_.front());
    group_.pop_front();
    return batch;
  }

  [[nodiscard]] double wait_seconds() const { return groups_.wait_seconds(); }
  [[nodiscard]] double full_seconds() { return groups_.full_seconds(); }

 private:
  using Groups = Prefetcher<std::deque<Batch>>;
  std::deque<Batch> group_;
  Groups groups_;
};

}  // namespace shakedown
