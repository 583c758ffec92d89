// A Collective as the plain MPI call that stands for it.
#pragma once

#include <mpi.h>

#include "kernels/collective.hpp"

namespace shakedown {

// On host buffers. Counts past 2^31 work except where a buffer is divided among ranks.
// Besides NCCL's places for in-place results, reduce_scatter takes MPI's own: `out` equal to `in`.
// For `times`, the call is decoded once: that takes a twentieth as long as a small collective.
void run_with_mpi(const Collective& call, MPI_Comm ranks, int rank, std::int64_t times = 1);

}  // namespace shakedown
