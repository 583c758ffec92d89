#include "benchmarks/checkpoint/shards.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "mpi/communicator.hpp"

namespace shakedown::checkpoint {
namespace {

constexpr std::int64_t vocabulary = 128256;
constexpr std::int64_t weight_bytes = 2;
constexpr std::int64_t optimizer_bytes = 4;

struct Model {
  const char* name;
  std::int64_t layers;
  std::int64_t hidden;
  std::int64_t feed_forward;
  std::int64_t heads;
  std::int64_t key_value_heads;
  int tensor_ways;
  int pipeline_ways;
  int data_ways;
  bool divides_weights;  // among the data-parallel processes too: ZeRO stage 3

  [[nodiscard]] int processes() const { return tensor_ways * pipeline_ways * data_ways; }
  [[nodiscard]] std::int64_t attention_width() const {
    return hidden + 2 * (hidden / heads * key_value_heads);
  }

  [[nodiscard]] std::int64_t parameters() const {
    return 2 * vocabulary * hidden + hidden +
           layers * hidden * (2 + attention_width() + hidden + 3 * feed_forward);
  }

  // On one process. Layers 0 and layers + 1 are the embeddings, and the last is a norm.
  [[nodiscard]] std::int64_t elements_of_layer(std::int64_t layer) const {
    const int ways = divides_weights ? data_ways : 1;
    const auto matrix = [&](std::int64_t width) { return hidden * width / tensor_ways / ways; };
    if (layer == 0 || layer == layers + 1) return matrix(vocabulary);
    if (layer == layers + 2) return hidden / ways;
    return 2 * (hidden / ways) + matrix(attention_width()) + matrix(hidden) +
           matrix(2 * feed_forward) + matrix(feed_forward);
  }

  [[nodiscard]] std::vector<ShardFile> files_of(int process) const {
    const int stage = process / tensor_ways % pipeline_ways;
    const int data_index = process / (tensor_ways * pipeline_ways);
    const int model_index = process % (tensor_ways * pipeline_ways);
    const std::string stem = fmt::format("zero_pp_rank_{}_mp_rank_{}", data_index, model_index);
    const Share own = share_of(layers, stage, pipeline_ways);
    std::vector<ShardFile> files;
    if (divides_weights) files.push_back({stem + "_model_states.pt", 0});
    for (std::int64_t layer = stage == 0 ? 0 : own.begin + 1;
         layer <= own.end + (stage + 1 == pipeline_ways ? 2 : 0); ++layer) {
      const std::int64_t bytes = weight_bytes * elements_of_layer(layer);
      if (divides_weights) {
        files[0].bytes += bytes;
      } else if (data_index == 0) {
        files.push_back(
            {fmt::format("layer_{}-model_{}_model_states.pt", layer, model_index), bytes});
      }
    }
    files.push_back({stem + "_optim_states.pt",
                     optimizer_bytes * 3 * (parameters() / processes() + 5 * hidden)});
    return files;
  }
};

constexpr std::array<Model, 4> models{{{"llama3-8b", 32, 4096, 14336, 32, 8, 1, 1, 8, true},
                                       {"llama3-70b", 80, 8192, 28672, 128, 8, 8, 1, 8, true},
                                       {"llama3-405b", 126, 16384, 53248, 128, 8, 8, 32, 2, false},
                                       {"llama3-1t", 128, 25872, 98304, 192, 32, 8, 64, 2, false}}};

}  // namespace

std::vector<std::string> model_names() {
  std::vector<std::string> names(models.size());
  std::ranges::transform(models, names.begin(), &Model::name);
  return names;
}

std::vector<std::vector<ShardFile>> shards_of(const std::string& model, double scale) {
  const Model& chosen = *std::ranges::find(models, model, &Model::name);
  std::vector<std::vector<ShardFile>> shards;
  for (int process = 0; process < chosen.processes(); ++process) {
    for (ShardFile& file : shards.emplace_back(chosen.files_of(process))) {
      file.bytes = std::max<std::int64_t>(1, std::llround(scale * static_cast<double>(file.bytes)));
    }
  }
  return shards;
}

}  // namespace shakedown::checkpoint
