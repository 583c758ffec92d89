// The exact area under the ROC curve, over the rows of all ranks.
#pragma once

#include <optional>
#include <span>

#include "mpi/communicator.hpp"

namespace shakedown {

// Labels are 0 or 1, and tied scores count half. Nothing if only one class is present.
std::optional<double> exact_auc(Communicator& ranks, std::span<const float> scores,
                                std::span<const float> labels);

}  // namespace shakedown
