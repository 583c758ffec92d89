// Choices that all ranks must make alike.
#pragma once

#include <string>

#include "mpi/communicator.hpp"

namespace shakedown {

// "avx2 on n3, n7; avx512 on n1, n2, ...", on rank 0.
std::string hosts_by_answer(Communicator& world, const std::string& answer);

// Selects the SIMD target on all ranks and returns its name. `wanted` may be "auto".
std::string agree_on_simd(Communicator& world, const std::string& wanted);

}  // namespace shakedown
