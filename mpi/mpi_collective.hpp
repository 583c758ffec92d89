// A Collective as the plain MPI call that stands for it.
#pragma once

#include <mpi.h>

#include "kernels/collective.hpp"

namespace shakedown {

// On host buffers. Counts past 2^31 work except where a buffer is divided among ranks.
// Besides NCCL's places for in-place results, reduce_scatter takes MPI's own: `out` equal to `in`.
void run_with_mpi(const Collective& call, MPI_Comm ranks, int rank);

}  // namespace shakedown
