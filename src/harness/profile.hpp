// Profiles: named sets of a benchmark's parameters, in TOML, built in or the user's own.
#pragma once

#include <span>

#include "harness/parameters.hpp"
#include "harness/suite.hpp"

namespace shakedown {

struct Profile {
  std::string name;
  std::string description;
  std::vector<Assignment> assignments;
  // What differs between accelerators, in the order written.
  std::vector<std::pair<std::string, std::vector<Assignment>>> accelerators;

  [[nodiscard]] std::vector<std::string> accelerator_names() const;
};

// Those of inputs/FOLDER.
std::vector<Profile> built_in_profiles(const std::string& folder);
// A built-in one's name, or a .toml file. `flag` is where it was named.
Profile find_profile(const std::string& folder, const std::string& name, const std::string& flag);

// Sets those of `allowed` that the user has not given.
void apply_profile(std::span<const Assignment> assignments, std::span<const Parameter> allowed,
                   Settings& settings);

}  // namespace shakedown
