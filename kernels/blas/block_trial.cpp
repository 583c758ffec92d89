#include <omp.h>

#include <cmath>

#include "kernels/blas/block_multiplier.hpp"
#include "kernels/host_array.hpp"

namespace shakedown {
namespace {

// Of a usual block, at best.
double seconds_of(BlockMultiplier& multiplier, Arithmetic arithmetic) {
  constexpr std::size_t rows = 64;
  constexpr std::size_t columns = 192;
  constexpr std::size_t inner = 512;
  const HostArray<float> zeros(columns * inner);
  HostArray<float> sums(rows * columns);
  MatrixProduct product{
      arithmetic,  rows,   columns, inner, {zeros.data(), inner}, {zeros.data(), columns},
      sums.data(), columns};
  HostArray<char> packed(multiplier.packed_bytes(product));
  multiplier.pack_b(product, packed.data());
  product.b.data = packed.data();
  double best = HUGE_VAL;
  for (int trial = 0; trial < 20; ++trial) {
    const double start = omp_get_wtime();
    multiplier.multiply_packed(product);
    best = smaller(best, omp_get_wtime() - start);
  }
  return best;
}

}  // namespace

// The margin keeps noise from choosing, and allows for our faster weight gradients.
bool onednn_is_faster(Arithmetic arithmetic) {
  return 1.15 * seconds_of(*make_onednn_block_multiplier(), arithmetic) <
         seconds_of(*make_tiled_multiplier(), arithmetic);
}

}  // namespace shakedown
