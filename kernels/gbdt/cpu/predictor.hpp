// Adds a tree to the margins of rows that took no part in growing it.
#pragma once

#include <span>

#include "kernels/gbdt/binned_data.hpp"
#include "kernels/gbdt/math.hpp"

namespace shakedown::gbdt::cpu {

void add_tree(std::span<const Node> tree, const BinnedRows<std::uint16_t>& rows, float* margins,
              int threads);

}  // namespace shakedown::gbdt::cpu
