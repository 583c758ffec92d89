#include "kernels/gbdt/cpu/predictor.hpp"

#include <array>
#include <vector>

#include "kernels/parallel.hpp"

namespace shakedown::gbdt::cpu {
namespace {

// A leaf sends every row "right" to itself, so all rows can take the same number of steps.
struct Step {
  const std::uint16_t* column;
  std::uint16_t shift;
  std::uint16_t limit;
  std::uint32_t right;  // the left child is just before it
};

}  // namespace

void add_tree(std::span<const Node> tree, const BinnedRows<std::uint16_t>& rows, float* margins,
              int threads) {
  if (rows.rows == 0) return;
  std::vector<std::size_t> nodes{0};
  std::vector<Step> steps;
  for (std::size_t at = 0; at < nodes.size(); ++at) {
    const Node& node = tree[nodes[at]];
    if (node.state != NodeState::split) {
      steps.push_back({rows.column(0), 0, 0, static_cast<std::uint32_t>(at)});
      continue;
    }
    const Router router = router_of(node.split, true);
    steps.push_back({rows.column(static_cast<std::size_t>(node.split.feature)),
                     static_cast<std::uint16_t>(router.shift),
                     static_cast<std::uint16_t>(router.limit),
                     static_cast<std::uint32_t>(nodes.size() + 1)});
    nodes.push_back(2 * nodes[at] + 1);
    nodes.push_back(2 * nodes[at] + 2);
  }

  // Rows go down together, a level at a time, so that their loads overlap.
  constexpr std::size_t tile_rows = 1024;
  parallel_ranges(threads, rows.rows, tile_rows, [&](std::size_t begin, std::size_t end, int) {
    std::array<std::uint32_t, tile_rows> places{};
    for (std::size_t deepest = nodes.back(); deepest > 0; deepest = parent_of(deepest)) {
      for (std::size_t row = begin; row < end; ++row) {
        const Step& step = steps[places[row - begin]];
        const bool left = goes_left({step.shift, step.limit}, step.column[row]);
        places[row - begin] = step.right - static_cast<std::uint32_t>(left);
      }
    }
    for (std::size_t row = begin; row < end; ++row) {
      margins[row] += tree[nodes[places[row - begin]]].value;
    }
  });
}

}  // namespace shakedown::gbdt::cpu
