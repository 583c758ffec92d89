// One thread's share of a training's matrix products. Results are fp32, and `columns` is a multiple
// of 16.
#pragma once

#include <memory>
#include <string>

#include "kernels/matrix_product.hpp"

namespace shakedown {

// Its multiply() takes a transposed A and a plain B, as a weight gradient does.
class BlockMultiplier : public Multiplier {
 public:
  // The library, its version, and the instruction set that it reports.
  [[nodiscard]] virtual std::string description() const = 0;

  // For a B that is used many times. Any multiplier of the same kind can use what one has packed.
  [[nodiscard]] virtual std::size_t packed_bytes(const MatrixProduct& product) = 0;
  virtual void pack_b(const MatrixProduct& product, void* packed) = 0;
  // A is plain, and b.data is packed.
  virtual void multiply_packed(const MatrixProduct& product) = 0;
};

// bf16 needs AVX-512's instruction for it.
std::unique_ptr<BlockMultiplier> make_tiled_multiplier();
std::unique_ptr<BlockMultiplier> make_onednn_block_multiplier();

// The CPU has matrix units, or an architecture, for which our own tiles are not written.
bool onednn_may_be_faster();
// By a trial of a few milliseconds, since that depends on how oneDNN was built.
bool onednn_is_faster(Arithmetic arithmetic);

}  // namespace shakedown
