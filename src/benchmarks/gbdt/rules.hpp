// From a case's settings to the terms that the kernels use.
#pragma once

#include "harness/parameters.hpp"
#include "kernels/gbdt/math.hpp"

namespace shakedown::gbdt {

inline Rules rules_of(const Settings& settings) {
  return {settings.text("objective") == "squared" ? Objective::squared : Objective::logistic,
          static_cast<int>(settings.count("depth")),
          settings.real("learning_rate"),
          settings.real("lambda"),
          settings.real("alpha"),
          settings.real("gamma"),
          settings.real("min_child_weight")};
}

}  // namespace shakedown::gbdt
