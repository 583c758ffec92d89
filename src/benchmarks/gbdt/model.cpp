#include "benchmarks/gbdt/model.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <functional>
#include <limits>
#include <numeric>

#include "base/output_file.hpp"
#include "kernels/random.hpp"

namespace shakedown::gbdt {
namespace {

// XGBoost wants float tokens in its float arrays, and nine digits bring a float back exactly.
template <class Field>
std::string json_array(const char* name, const Tree& tree, const Field& field) {
  std::string text = fmt::format("\"{}\":[", name);
  for (const TreeNode& node : tree) {
    const auto value = std::invoke(field, node);
    if constexpr (std::is_floating_point_v<decltype(value)>) {
      fmt::format_to(std::back_inserter(text), "{:.8e},", value);
    } else {
      fmt::format_to(std::back_inserter(text), "{:d},", value);
    }
  }
  text.back() = ']';
  return text + ',';
}

std::string tree_json(const Tree& tree, std::size_t id, std::size_t features) {
  std::vector<std::int32_t> parents(tree.size(), std::numeric_limits<std::int32_t>::max());
  for (std::size_t i = 0; i < tree.size(); ++i) {
    if (tree[i].left < 0) continue;
    const auto left = static_cast<std::size_t>(tree[i].left);
    parents[left] = parents[left + 1] = static_cast<std::int32_t>(i);
  }
  const auto right = [](const TreeNode& node) { return node.left < 0 ? -1 : node.left + 1; };
  const auto condition = [](const TreeNode& node) {
    return node.left < 0 ? node.value : node.threshold;
  };
  return fmt::format(R"({{"id":{},"tree_param":{{"num_nodes":"{}","num_feature":"{}",)"
                     R"("num_deleted":"0","size_leaf_vector":"1"}},"parents":[{}],)",
                     id, tree.size(), features, fmt::join(parents, ",")) +
         json_array("left_children", tree, &TreeNode::left) +
         json_array("right_children", tree, right) +
         json_array("split_indices", tree, &TreeNode::feature) +
         json_array("split_conditions", tree, condition) +
         json_array("split_type", tree, [](const TreeNode&) { return 0; }) +
         json_array("default_left", tree, &TreeNode::missing_left) +
         json_array("base_weights", tree, &TreeNode::value) +
         json_array("loss_changes", tree, &TreeNode::gain) +
         json_array("sum_hessian", tree, &TreeNode::hessian) +
         R"("categories":[],"categories_nodes":[],"categories_segments":[],"categories_sizes":[]})";
}

}  // namespace

Tree make_tree(std::span<const Node> grown, const std::vector<FeatureBins>& features) {
  std::vector<std::size_t> places{0};
  Tree tree;
  for (std::size_t at = 0; at < places.size(); ++at) {
    const Node& node = grown[places[at]];
    TreeNode& made = tree.emplace_back(
        TreeNode{-1, 0, 0, node.value, 0, static_cast<float>(node.sums.h), false});
    if (node.state != NodeState::split) continue;
    const std::vector<float>& cuts = features[static_cast<std::size_t>(node.split.feature)].cuts;
    const auto left_bins = static_cast<std::size_t>(node.split.left_bins);
    made.left = static_cast<std::int32_t>(places.size());
    made.feature = node.split.feature;
    // With no bins on the left, the split is between missing and present.
    made.threshold = left_bins == 0 ? std::numeric_limits<float>::lowest() : cuts[left_bins - 1];
    made.gain = node.gain;
    made.missing_left = node.split.missing_left;
    places.push_back(2 * places[at] + 1);
    places.push_back(2 * places[at] + 2);
  }
  return tree;
}

float predict(const Tree& tree, const float* row) {
  const TreeNode* node = tree.data();
  while (node->left >= 0) {
    const float value = row[node->feature];
    const bool left = std::isnan(value) ? node->missing_left : value < node->threshold;
    node = tree.data() + node->left + (left ? 0 : 1);
  }
  return node->value;
}

std::uint64_t hash_of(const Tree& tree, std::uint64_t hash_so_far) {
  const auto pair = [](auto high, auto low) {
    return std::uint64_t{reinterpret_bits<std::uint32_t>(high)} << 32 |
           reinterpret_bits<std::uint32_t>(low);
  };
  for (const TreeNode& node : tree) {
    std::uint64_t own = hash_combine(pair(node.left, node.feature), node.missing_left ? 1 : 0);
    own = hash_combine(own, pair(node.threshold, node.value));
    hash_so_far = hash_combine(hash_so_far, hash_combine(own, pair(node.gain, node.hessian)));
  }
  return hash_so_far;
}

void save_json(const Model& model, const std::filesystem::path& path) {
  const std::size_t trees = model.trees.size();
  std::vector<std::size_t> round_starts(trees + 1);
  std::iota(round_starts.begin(), round_starts.end(), 0);
  OutputFile file(path);
  file.write(fmt::format(
      R"({{"version":[3,0,0],"learner":{{"attributes":{{}},"feature_names":[],"feature_types":[],)"
      R"("learner_model_param":{{"base_score":"{:.8E}","boost_from_average":"1","num_class":"0",)"
      R"("num_feature":"{}","num_target":"1"}},)"
      R"("objective":{{"name":"{}","reg_loss_param":{{"scale_pos_weight":"1"}}}},)"
      R"("gradient_booster":{{"name":"gbtree","model":{{)"
      R"("gbtree_model_param":{{"num_trees":"{}","num_parallel_tree":"1"}},)"
      R"("iteration_indptr":[{}],"tree_info":[{}],"trees":[)",
      model.base_score, model.features,
      model.objective == Objective::logistic ? "binary:logistic" : "reg:squarederror", trees,
      fmt::join(round_starts, ","), fmt::join(std::vector<int>(trees), ",")));
  for (std::size_t id = 0; id < trees; ++id) {
    file.write((id == 0 ? "\n" : ",\n") + tree_json(model.trees[id], id, model.features));
  }
  file.write("]}}}}\n");
  file.commit();
}

}  // namespace shakedown::gbdt
