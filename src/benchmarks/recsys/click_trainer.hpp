#pragma once

#include "harness/trainer.hpp"

namespace shakedown::recsys {

std::unique_ptr<Trainer> make_click_trainer(const TrainerContext& context);
Footprint footprint_of(const Settings& settings, Team team);

}  // namespace shakedown::recsys
