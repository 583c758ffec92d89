#pragma once

#include "kernels/matrix_product.hpp"

namespace shakedown {

// With scalar loops: the scalar target's product, and the tests' reference.
void multiply_plainly(const MatrixProduct& product, int threads);

}  // namespace shakedown
