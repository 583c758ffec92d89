// The parameters that all networks have, and the back end and memory that follow from them.
#pragma once

#include "harness/neural/network.hpp"
#include "harness/trainer.hpp"

namespace shakedown::neural {

// `epsilon` is the default of Adam's. The benchmark resolves an --optimiser and a --learning-rate
// that were not given.
std::vector<Parameter> with_network_parameters(std::vector<Parameter> own, const char* epsilon);

// As this machine would choose it. Throws if it lacks the one that is asked for.
Arithmetic arithmetic_of(const Settings& settings, const device::Gpu* gpu = nullptr);
// What all ranks have.
Arithmetic agree_on_arithmetic(const TrainerContext& context);
std::string name_of(Arithmetic arithmetic);
std::unique_ptr<nn::Ops> make_ops(const TrainerContext& context, Arithmetic arithmetic);

// Rows of the whole batch, and of the fullest rank's share.
std::size_t global_batch(const Settings& settings, int ranks);
std::size_t local_batch(const Settings& settings, int ranks);

// How batches of `batch_bytes` on a rank are prepared.
struct Feeding {
  std::size_t together;
  int workers;
};
Feeding feeding_of(const Settings& settings, int threads, double batch_bytes);

// Of a network built in an arena that only counts, with its batches.
Footprint footprint_of(const Settings& settings, Team team, const Arena& arena, Network& network,
                       double batch_bytes);

}  // namespace shakedown::neural
