#include "kernels/roofline/ops.hpp"
#include "kernels/simd.hpp"
#include "tests/support/test_gpu.hpp"

namespace shakedown::roofline {
namespace {

void expect_checked_loops(Ops& ops) {
  for (const Loop loop : {Loop::copy, Loop::scale, Loop::add, Loop::triad, Loop::dot}) {
    for (int way = 0; way < ops.ways(loop); ++way) {
      ops.run(loop, way, 2);
      EXPECT_TRUE(ops.check(loop));
      EXPECT_FALSE(ops.check(loop)) << "with no work done";
    }
  }
  ops.run(Loop::add, 0, 1);
  EXPECT_FALSE(ops.check(Loop::triad));
}

TEST(MemoryLoops, AreRightAndCheckedOnEveryTarget) {
  for (const std::string& target : available_simd_targets()) {
    select_simd_target(target);
    expect_checked_loops(*make_cpu_ops(7 * block_elements, 3));
  }
}

TEST(MemoryLoops, AreRightAndCheckedOnTheGpu) {
  SHAKEDOWN_REQUIRE_GPU();
  expect_checked_loops(*device::cuda_module().make_roofline_ops(test_gpu(), 31 * block_elements));
}

}  // namespace
}  // namespace shakedown::roofline
