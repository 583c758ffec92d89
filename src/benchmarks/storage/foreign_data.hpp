#pragma once

#include "benchmarks/storage/data_set.hpp"

namespace shakedown::storage {

// If its folder holds a data set that DLIO made, `data` becomes that. False if train/ is absent or
// empty; anything else there is an error. It looks at one file, and lists none.
bool read_foreign_data_set(DataSet& data);

}  // namespace shakedown::storage
