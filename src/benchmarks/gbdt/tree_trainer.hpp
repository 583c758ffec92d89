// Boosted trees as the harness sees them: steps, checks and figures.
#pragma once

#include "harness/trainer.hpp"

namespace shakedown::gbdt {

std::unique_ptr<Trainer> make_tree_trainer(const TrainerContext& context);

}  // namespace shakedown::gbdt
