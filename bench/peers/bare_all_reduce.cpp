// Prints the slowest rank's seconds for an MPI_Allreduce of 8 bytes, with nothing round it: first
// as the job starts, and then after one message in one direction. Open MPI's shared memory puts two
// such messages on a cache line, and is slower once the two directions are out of step.
#include <mpi.h>

#include <array>
#include <cstdio>

namespace {

double seconds_for_one() {
  constexpr int iterations = 300'000;
  const std::array<float, 2> in{1, 2};
  std::array<float, 2> out{};
  double seconds = 0;
  for (int pass = 0; pass < 2; ++pass) {  // the first warms up
    MPI_Barrier(MPI_COMM_WORLD);
    const double start = MPI_Wtime();
    for (int i = 0; i < iterations; ++i)
      MPI_Allreduce(in.data(), out.data(), 2, MPI_FLOAT, MPI_SUM, MPI_COMM_WORLD);
    seconds = (MPI_Wtime() - start) / iterations;
  }
  MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  return seconds;
}

}  // namespace

int main() {
  MPI_Init(nullptr, nullptr);
  double fresh = seconds_for_one();
  MPI_Bcast(&fresh, 1, MPI_DOUBLE, 0, MPI_COMM_WORLD);
  const double used = seconds_for_one();
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (rank == 0) std::printf("fresh=%g\nafter a broadcast=%g\n", fresh, used);
  MPI_Finalize();
}
