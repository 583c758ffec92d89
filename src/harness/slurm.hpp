// Running one point of a sweep through Slurm's own commands.
#pragma once

#include <filesystem>

#include "harness/sweep_points.hpp"

namespace shakedown {

// Makes visible here the files that other nodes have just made.
void look_again_in(const std::filesystem::path& folder);

// The nodes of the job that this process is in; 0 outside any.
int allocated_nodes();

// A shell command that starts `program` on the point's ranks, as a step of the job that runs it.
std::string step_command(const SweepPoint& point, const std::vector<std::string>& program);

// A job of its own for such a step, which waits for the user's other sweep jobs. It writes to
// `log`. `options` are the user's, for sbatch.
std::vector<std::string> batch_command(const SweepPoint& point, const std::string& step,
                                       const std::filesystem::path& log,
                                       const std::vector<std::string>& options);

// Throws what Slurm has against it.
void check_batch_command(std::vector<std::string> command);

// Submits it, relays and then removes its log, and returns its exit status. An interruption cancels
// it.
int run_batch_command(const std::vector<std::string>& command, const std::filesystem::path& log);

}  // namespace shakedown
