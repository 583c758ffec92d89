// The choice of instruction set for the CPU kernels, made once for the whole process.
#pragma once

#include <string>
#include <vector>

namespace shakedown {

// Every name that some CPU has, best first.
std::vector<std::string> known_simd_targets();

// Those that this CPU and this build have, best first.
std::vector<std::string> available_simd_targets();

// `name` must be one of the available targets.
void select_simd_target(const std::string& name);
std::string selected_simd_target();

// Highway's own name for the code that is being dispatched to.
std::string dispatched_simd_target();

std::string highway_version();

}  // namespace shakedown
