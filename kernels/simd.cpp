#include "kernels/simd.hpp"

#include <array>
#include <stdexcept>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/simd.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace shakedown::HWY_NAMESPACE {
const char* target_name() { return hwy::TargetName(HWY_TARGET); }
}  // namespace shakedown::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace shakedown {
namespace {

HWY_EXPORT(target_name);

struct Level {
  const char* name;
  std::int64_t targets;
};

// Highway gives better targets lower bits, so each level takes in its later refinements.
constexpr std::array<Level, 5> levels{{
    {"avx512", HWY_AVX3 | (HWY_AVX3 - 1)},
    {"avx2", HWY_AVX2},
    {"sse4", HWY_SSE4},
    {"neon", HWY_NEON},
    {"scalar", HWY_EMU128 | HWY_SCALAR},
}};

std::int64_t usable_targets() {
  static const std::int64_t usable = hwy::SupportedTargets() & HWY_TARGETS;
  return usable;
}

const char* selected = nullptr;

}  // namespace

std::vector<std::string> known_simd_targets() {
  std::vector<std::string> names;
  names.reserve(levels.size());
  for (const Level& level : levels) names.emplace_back(level.name);
  return names;
}

std::vector<std::string> available_simd_targets() {
  std::vector<std::string> names;
  for (const Level& level : levels) {
    if ((level.targets & usable_targets()) != 0) names.emplace_back(level.name);
  }
  return names;
}

void select_simd_target(const std::string& name) {
  for (const Level& level : levels) {
    const std::int64_t targets = level.targets & usable_targets();
    if (name != level.name || targets == 0) continue;
    hwy::SetSupportedTargetsForTest(targets);
    hwy::GetChosenTarget().Update(targets);
    selected = level.name;
    return;
  }
  throw std::invalid_argument("no SIMD target " + name);
}

std::string selected_simd_target() {
  return selected != nullptr ? selected : available_simd_targets().at(0);
}

std::string dispatched_simd_target() { return HWY_DYNAMIC_DISPATCH(target_name)(); }

std::string highway_version() {
  return std::to_string(HWY_MAJOR) + '.' + std::to_string(HWY_MINOR) + '.' +
         std::to_string(HWY_PATCH);
}

}  // namespace shakedown
#endif
