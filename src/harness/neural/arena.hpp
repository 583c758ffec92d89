// A network's memory. With no back end it only counts, which is how the plan knows the size.
#pragma once

#include <vector>

#include "kernels/nn/ops.hpp"

namespace shakedown::neural {

using nn::Matrix;

class Arena {
 public:
  Arena(Arithmetic arithmetic, nn::Ops* ops) : operand_(operand_type(arithmetic)), ops_(ops) {}

  [[nodiscard]] DataType operand() const { return operand_; }
  [[nodiscard]] double bytes() const { return bytes_; }

  // All are zero at first.
  Matrix floats(std::size_t rows, std::size_t columns) {
    return padded(rows, columns, DataType::float32);
  }
  Matrix operands(std::size_t rows, std::size_t columns) { return padded(rows, columns, operand_); }
  Matrix gapless(std::size_t rows, std::size_t columns, DataType type = DataType::float32) {
    const std::size_t size = larger<std::size_t>(rows * columns * size_of(type), 1);
    bytes_ += static_cast<double>(size);
    if (ops_ == nullptr) return {nullptr, columns, type};
    held_.push_back(ops_->workspace().allocate(size));
    ops_->clear(held_.back().get(), size);
    return {held_.back().get(), columns, type};
  }
  // As many rows of zeros as are wanted.
  Matrix zeros(std::size_t columns) { return gapless(1, columns).with_stride(0); }

  // The inputs that carry a layer's bias.
  void set_to_one(Matrix operands, std::size_t rows, std::size_t columns) {
    if (ops_ != nullptr) ops_->whole().apply(nn::Fill{operands, 1}, rows, columns);
  }

 private:
  // Rows start on cache lines, and not all in the same few sets of the cache.
  Matrix padded(std::size_t rows, std::size_t columns, DataType type) {
    std::size_t row_bytes = round_up<std::size_t>(columns * size_of(type), 64);
    if (row_bytes % 512 == 0) row_bytes += 64;
    return gapless(rows, row_bytes / size_of(type), type);
  }

  DataType operand_;
  nn::Ops* ops_;
  std::vector<std::shared_ptr<void>> held_;
  double bytes_ = 0;
};

}  // namespace shakedown::neural
