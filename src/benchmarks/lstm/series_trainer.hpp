#pragma once

#include "harness/trainer.hpp"

namespace shakedown::lstm {

std::unique_ptr<Trainer> make_series_trainer(const TrainerContext& context);
Footprint footprint_of(const Settings& settings, Team team);

}  // namespace shakedown::lstm
