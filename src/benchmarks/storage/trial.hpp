// Some epochs under one load, on all ranks, and what they showed.
#pragma once

#include "benchmarks/storage/supplies.hpp"
#include "harness/storage_target.hpp"

namespace shakedown::storage {

struct Trial {
  // Of the whole job, by epoch, and the same on all ranks.
  std::vector<double> utilisation;
  std::vector<double> samples_per_second;
  std::vector<double> bytes_per_second;
  // Compute time over the time in which the batches came. Batches read ahead during the first step,
  // which `utilisation` leaves out, flatter that in a short epoch; they cannot flatter this.
  std::vector<double> delivery;
  double seconds = 0;
  double cpu_seconds = 0;
  double bytes = 0;

  // This rank's.
  std::vector<Series> by_epoch;
  ReadTally tally;
  double reading_thread_seconds = 0;  // CPU time of each epoch's busiest
  CacheMeter cache;
};

Trial run_trial(Context& context, Load load, std::int64_t epochs, const std::string& name);

}  // namespace shakedown::storage
