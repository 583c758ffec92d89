// All that is worked out from some runs and a price list. Making one adds the derived figures to
// the runs' cases, where reports of rows find them.
#pragma once

#include "analysis/costs.hpp"
#include "analysis/prediction.hpp"
#include "analysis/runs.hpp"

namespace shakedown {

struct Study {
  Study(const Runs& of_runs, PriceList price_list);
  Study(const Study&) = delete;
  Study& operator=(const Study&) = delete;

  const Runs& runs;
  PriceList prices;
  std::vector<Work> works;
  std::vector<BreakEven> break_evens;
  std::vector<ScalingSeries> series;
  std::vector<Forecast> forecasts;  // one for each series
};

}  // namespace shakedown
