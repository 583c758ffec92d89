#include "harness/profile.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "harness/built_in_inputs.hpp"
#include "harness/toml_file.hpp"

namespace shakedown {
namespace {

Profile parse_profile(std::string_view text, const std::filesystem::path& source) {
  toml::table document = parse_toml(text, source);
  Profile profile;
  profile.name = source.stem().string();
  if (const toml::node* description = document.get("description")) {
    profile.description = scalar_text(*description, place_of(description->source()));
  }
  if (const toml::node* accelerators = document.get("accelerators")) {
    for (const auto& [name, table] : entries_of(*accelerators, "accelerators")) {
      profile.accelerators.emplace_back(lower_case(name), assignments_of(*table, "an accelerator"));
    }
  }
  document.erase("description");
  document.erase("accelerators");
  profile.assignments = assignments_of(document, "a profile");
  return profile;
}

}  // namespace

std::vector<std::string> Profile::accelerator_names() const {
  std::vector<std::string> names(accelerators.size());
  std::ranges::transform(accelerators, names.begin(), [](const auto& one) { return one.first; });
  return names;
}

std::vector<Profile> built_in_profiles(const std::string& folder) {
  std::vector<Profile> profiles;
  for (const BuiltInInput& input : built_in_inputs()) {
    if (input.path.starts_with(folder + '/'))
      profiles.push_back(parse_profile(input.text, input.path));
  }
  return profiles;
}

Profile find_profile(const std::string& folder, const std::string& name, const std::string& flag) {
  if (names_toml_file(name)) return parse_profile(read_whole_file(name), name);
  std::vector<std::string> known;
  for (Profile& profile : built_in_profiles(folder)) {
    if (profile.name == name) return std::move(profile);
    known.push_back(profile.name);
  }
  throw input_error("{}: {} is not a profile or a .toml file; {}", flag, excerpt(name),
                    suggestion(name, known));
}

void apply_profile(std::span<const Assignment> assignments, std::span<const Parameter> allowed,
                   Settings& settings) {
  for (const Assignment& assignment : assignments) {
    const auto parameter = std::ranges::find(allowed, assignment.name, &Parameter::name);
    if (parameter == allowed.end()) {
      std::vector<std::string> known(allowed.size());
      std::ranges::transform(allowed, known.begin(), &Parameter::name);
      throw input_error("{}: unknown key; {}", assignment.place,
                        suggestion(assignment.name, known));
    }
    if (assignment.texts.size() != 1)
      throw input_error("{}: a profile takes one value, not a list", assignment.place);
    Value value = parameter->parse(assignment.texts[0], assignment.place);
    if (!settings.given.contains(assignment.name))
      settings.values[assignment.name] = std::move(value);
  }
}

}  // namespace shakedown
