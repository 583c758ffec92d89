#include <algorithm>
#include <stdexcept>

#include "kernels/device/buffer.hpp"
#include "kernels/word2vec/cuda/rows.cuh"
#include "kernels/word2vec/cuda/training.cuh"

namespace shakedown::word2vec {
namespace cuda {
namespace {

// One for each of a multiprocessor's schedulers. More would be faster, and would lose more updates.
constexpr std::size_t warps_per_multiprocessor = 4;

class CudaOps final : public Ops {
 public:
  CudaOps(Gpu& gpu, const Setup& setup)
      : gpu_(gpu),
        stream_(gpu.make_stream()),
        merge_stream_(gpu.make_stream()),
        handed_over_(gpu.make_event()),
        shape_(setup.shape),
        warps_(warps_per_multiprocessor * static_cast<std::size_t>(gpu.facts().multiprocessors)),
        shares_(setup.shares.kept),
        keep_thresholds_(gpu, *stream_, {setup.tables.keep_thresholds, shape_.words}),
        noise_(gpu, *stream_, {setup.tables.noise, shape_.words}),
        probes_(gpu, *stream_, setup.probes),
        scores_(gpu, setup.probes.size()),
        model_(gpu, shape_.values()),
        agreed_(gpu, setup.most_merged_rows > 0 ? shape_.values() : 0),
        tokens_(gpu, setup.most_tokens),
        counts_(gpu, 1),
        merged_(gpu, setup.most_merged_rows),
        own_changes_(gpu, setup.most_merged_rows * shape_.stride()),
        summed_changes_(gpu, own_changes_.size()),
        directions_(gpu, 2 * shape_.stride()) {
    if (sizeof(KeptWords) + ring_bytes(shape_) > gpu.facts().shared_bytes) {
      throw std::runtime_error(
          "a window's rows do not fit in this GPU's shared memory; lower --window or --dim");
    }
  }

  void reset(std::uint64_t key, std::size_t first, std::size_t last) override {
    launch_over(gpu_, *stream_, (last - first) * shape_.stride(),
                StartModel{on_model(), key, first * shape_.stride(), last * shape_.stride()});
    stream_->clear(counts_.data(), counts_.bytes());
    stream_->finish();
  }

  const std::uint32_t* load(std::span<const std::uint32_t> tokens) override {
    stream_->copy(tokens_.data(), tokens.data(), tokens.size_bytes());
    return tokens_.data();
  }

  void train(const Stretch& stretch) override {
    const std::size_t per_lane = divide_up<std::size_t>(shape_.stride(), warp_lanes);
    if (per_lane <= 4) {
      train_with<4, 6>(stretch);
    } else if (per_lane <= 10) {
      train_with<10, 6>(stretch);
    } else {
      train_with<32, 1>(stretch);
    }
  }

  void wait() override { stream_->finish(); }

  Counts counts() override { return counts_.download(*stream_)[0]; }

  std::span<const float> scores() override {
    launch_over(gpu_, *stream_, probes_.size() * warp_lanes,
                ScoreProbes{on_model(), probes_.data(), probes_.size(), scores_.data()});
    return host_scores_ = scores_.download(*stream_);
  }

  // The sums are made on a stream of their own, beside the training that is queued next.
  Changes start_merge(std::span<const MergedRow> rows) override {
    merged_count_ = rows.size();
    stream_->copy(merged_.data(), rows.data(), rows.size_bytes());
    launch_over(gpu_, *stream_, rows.size() * warp_lanes, TakeChanges{on_merged_rows()});
    stream_->record(*handed_over_);
    merge_stream_->follow(*handed_over_);
    return {summed_changes_.data(), rows.size() * shape_.stride(), merge_stream_.get()};
  }

  void finish_merge(bool is_last) override {
    launch_over(gpu_, *stream_, merged_count_ * warp_lanes,
                ApplyChanges{on_merged_rows(), is_last});
  }

  std::span<float> vectors() override {
    host_vectors_.resize(shape_.values() / 2);
    stream_->copy(host_vectors_.data(), model_.data(), host_vectors_.size() * sizeof(float));
    stream_->finish();
    return host_vectors_;
  }

 private:
  [[nodiscard]] ModelKernel on_model() const { return {shape_, model_.data(), agreed_.data()}; }
  [[nodiscard]] MergeKernel on_merged_rows() const {
    return {on_model(),          merged_.data(),         merged_count_,
            own_changes_.data(), summed_changes_.data(), directions_.data()};
  }

  template <unsigned PerLane, unsigned Group>
  void train_with(const Stretch& stretch) {
    // Few words would have all the warps on the same rows.
    const std::size_t most_warps = std::clamp<std::size_t>(shape_.words / 16, 1, warps_);
    const std::size_t size = block_tokens_for(stretch.size, most_warps);
    const std::size_t warps = std::min(most_warps, divide_up(stretch.size, size));
    constexpr double most_holders = 4;
    const double held_rows = static_cast<double>(warps) * (2 * shape_.window + 1);
    const auto common = std::ranges::partition_point(
        shares_, [&](float share) { return share * held_rows > most_holders; });
    launch(*stream_, warps,
           TrainBlocks<PerLane, Group>{shape_,
                                       {keep_thresholds_.data(), noise_.data()},
                                       model_.data(),
                                       stretch,
                                       size,
                                       static_cast<std::uint32_t>(common - shares_.begin()),
                                       counts_.data()},
           ring_bytes(shape_));
  }

  Gpu& gpu_;
  std::unique_ptr<Stream> stream_;
  std::unique_ptr<Stream> merge_stream_;
  std::unique_ptr<Event> handed_over_;
  Shape shape_;
  std::size_t warps_;
  std::span<const float> shares_;
  Buffer<std::uint32_t> keep_thresholds_;
  Buffer<Alias> noise_;
  Buffer<RowPair> probes_;
  Buffer<float> scores_;
  Buffer<float> model_;
  Buffer<float> agreed_;
  Buffer<std::uint32_t> tokens_;
  Buffer<Counts> counts_;
  Buffer<MergedRow> merged_;
  std::size_t merged_count_ = 0;
  Buffer<float> own_changes_;
  Buffer<float> summed_changes_;
  Buffer<float> directions_;
  std::vector<float> host_scores_;
  std::vector<float> host_vectors_;
};

}  // namespace
}  // namespace cuda

std::unique_ptr<Ops> make_cuda_ops(device::Gpu& gpu, const Setup& setup) {
  return std::make_unique<cuda::CudaOps>(gpu, setup);
}

}  // namespace shakedown::word2vec
