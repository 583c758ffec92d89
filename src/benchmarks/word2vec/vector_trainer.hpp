#pragma once

#include "harness/trainer.hpp"

namespace shakedown::word2vec {

std::unique_ptr<Trainer> make_vector_trainer(const TrainerContext& context);

}  // namespace shakedown::word2vec
