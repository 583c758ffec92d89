// The life of an MPI job: starting it, and ending it cleanly or not.
#pragma once

#include <functional>
#include <string>

#include "mpi/communicator.hpp"

namespace shakedown {

// Runs `body` on every rank, between MPI's start and end. An AgreedError is printed once; any
// other exception is printed by its rank, which then aborts the job.
// A job that is told it has no threads spares every MPI call its locks.
ExitStatus run_as_job(const std::function<ExitStatus(Communicator&)>& body,
                      bool has_threads = true);

// Ends all ranks, for an error that they could not agree on.
[[noreturn]] void abort_job(const Error& error);

// For an error outside a job, which every copy that a launcher started has alike.
ExitStatus report_once(const Error& error);

// This process is a rank that mpirun or srun started.
bool has_launcher();

// False on the other copies that a launcher started. It needs no MPI.
bool is_first_process();

std::string mpi_library_version();
// Within a job.
std::string mpi_thread_level();

}  // namespace shakedown
