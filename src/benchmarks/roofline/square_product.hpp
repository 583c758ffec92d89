// A product of two random square matrices, and its check.
#pragma once

#include "kernels/device/workspace.hpp"
#include "kernels/host_array.hpp"
#include "kernels/matrix_product.hpp"

namespace shakedown::roofline {

class SquareProduct {
 public:
  SquareProduct(device::Workspace& space, Arithmetic arithmetic, std::size_t size,
                std::uint64_t seed, int threads);

  [[nodiscard]] const MatrixProduct& product() const { return product_; }

  // Compares an entry in every row and column with a sum in doubles, and wipes the result. The
  // tolerance is tight enough to catch tf32 standing in for fp32.
  bool check();

 private:
  // The host's copy of a matrix, and the one that is multiplied; the same unless that is on a GPU.
  struct Matrix {
    HostArray<char> on_host;
    std::shared_ptr<void> on_device;
    [[nodiscard]] void* used() { return on_device ? on_device.get() : on_host.data(); }
  };
  void upload(Matrix& matrix);

  device::Workspace& space_;
  int threads_;
  Matrix a_;
  Matrix b_;
  Matrix c_;
  MatrixProduct product_;
};

}  // namespace shakedown::roofline
