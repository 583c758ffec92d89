// The files that each process of a Llama training writes.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace shakedown::checkpoint {

struct ShardFile {
  std::string name;
  std::int64_t bytes;
};

std::vector<std::string> model_names();

// By process of the training: its model states, and then its optimizer's.
std::vector<std::vector<ShardFile>> shards_of(const std::string& model, double scale);

}  // namespace shakedown::checkpoint
