// Trees as they are saved: with thresholds on raw values, and nodes numbered level by level.
#pragma once

#include <filesystem>
#include <span>
#include <vector>

#include "kernels/gbdt/binned_data.hpp"
#include "kernels/gbdt/math.hpp"

namespace shakedown::gbdt {

struct TreeNode {
  std::int32_t left;  // the right child follows it; -1 in a leaf
  std::int32_t feature;
  float threshold;  // values below it go left
  float value;
  float gain;
  float hessian;
  bool missing_left;
};
using Tree = std::vector<TreeNode>;

Tree make_tree(std::span<const Node> grown, const std::vector<FeatureBins>& features);

float predict(const Tree& tree, const float* row);

std::uint64_t hash_of(const Tree& tree, std::uint64_t hash_so_far);

struct Model {
  Objective objective = Objective::logistic;
  float base_score = 0;  // the mean label
  std::size_t features = 0;
  std::vector<Tree> trees;
};

// The most that a node takes in the file.
constexpr double json_bytes_per_node = 80;

// In XGBoost's JSON format.
void save_json(const Model& model, const std::filesystem::path& path);

}  // namespace shakedown::gbdt
