#include "harness/suite.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "harness/built_in_inputs.hpp"
#include "harness/toml_file.hpp"

namespace shakedown {
namespace {

SuiteEntry entry_of(const toml::node& node) {
  SuiteEntry entry{"", place_of(node.source()), assignments_of(node, "a case")};
  const auto named = std::ranges::find(entry.assignments, "benchmark", &Assignment::name);
  if (named == entry.assignments.end() || named->texts.size() != 1) {
    throw input_error("{}: a case needs one key benchmark = \"NAME\"", entry.place);
  }
  entry.benchmark = named->texts[0];
  entry.place = named->place;
  entry.assignments.erase(named);
  return entry;
}

Suite parse_suite(std::string_view text, const std::filesystem::path& source) {
  const toml::table document = parse_toml(text, source);
  Suite suite;
  suite.name = source.stem().string();
  for (const auto& [key, value] : document) {
    const std::string place = place_of(value.source());
    if (key == "description") {
      suite.description = scalar_text(value, place);
    } else if (key == "defaults") {
      suite.defaults = assignments_of(value, "defaults");
    } else if (key == "case") {
      if (!value.is_array()) throw input_error("{}: start each case with [[case]]", place);
      for (const toml::node& node : *value.as_array()) suite.entries.push_back(entry_of(node));
    } else {
      throw input_error("{}: unknown key {} outside any [[case]]; {}", place, excerpt(key.str()),
                        suggestion(key.str(), {"description", "defaults", "case"}));
    }
  }
  if (suite.entries.empty()) throw input_error("{}: there is no [[case]]", source.string());
  return suite;
}

}  // namespace

Suite read_suite(const std::filesystem::path& file) {
  Suite suite = parse_suite(read_whole_file(file), file);
  suite.file = file;
  return suite;
}

std::vector<Suite> built_in_suites() {
  std::vector<Suite> suites;
  for (const BuiltInInput& input : built_in_inputs()) {
    if (input.path.starts_with("suites/")) suites.push_back(parse_suite(input.text, input.path));
  }
  return suites;
}

}  // namespace shakedown
