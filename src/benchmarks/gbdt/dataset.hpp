// The set-up of a training: rows read or generated, and binned.
#pragma once

#include <array>

#include "harness/trainer.hpp"
#include "kernels/gbdt/binned_data.hpp"

namespace shakedown::gbdt {

// A few rows kept with their raw values, on which the model is replayed as a check.
struct Witnesses {
  std::vector<std::size_t> rows;
  std::vector<float> values;  // [witness][feature]
};

struct Dataset {
  BinnedData binned;
  std::array<Witnesses, 2> witnesses;  // by Part
  float mean_label = 0;
  std::uint64_t fingerprint = 0;  // of the codes and labels, however they are split over ranks
  double read_seconds = 0;        // of files
  double file_bytes = 0;
  bool from_page_cache = false;
};

Dataset prepare_dataset(const TrainerContext& context);

}  // namespace shakedown::gbdt
