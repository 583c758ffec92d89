// Prints the slowest rank's seconds for an MPI_Allreduce of 8 bytes, with nothing round it.
#include <mpi.h>

#include <array>
#include <cstdio>

int main() {
  MPI_Init(nullptr, nullptr);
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
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (rank == 0) std::printf("seconds=%g\n", seconds);
  MPI_Finalize();
}
