#include "harness/suite.hpp"

#include <toml++/toml.h>

#include <algorithm>
#include <fstream>

#include "base/error.hpp"
#include "base/text.hpp"
#include "harness/built_in_inputs.hpp"
#include "harness/parameters.hpp"

namespace shakedown {
namespace {

std::string place_of(const toml::source_region& source) {
  return fmt::format("{}, line {}", source.path ? *source.path : "", source.begin.line);
}

// Values go on as text, so that a suite and the command line are checked by the same code.
std::string scalar_text(const toml::node& node, const std::string& place) {
  if (const auto* text = node.as_string()) return text->get();
  if (const auto* whole = node.as_integer()) return std::to_string(whole->get());
  if (const auto* real = node.as_floating_point()) return to_text(real->get());
  if (const auto* truth = node.as_boolean()) return truth->get() ? "yes" : "no";
  throw input_error("{}: give a number, a string, or an array of them", place);
}

std::vector<Assignment> assignments_of(const toml::node& node, std::string_view what) {
  const toml::table* table = node.as_table();
  if (table == nullptr) throw input_error("{}: {} must be a table", place_of(node.source()), what);
  // In the order written, which is the order in which lists are expanded.
  std::vector<std::pair<std::string, const toml::node*>> pairs;
  for (const auto& [key, value] : *table) pairs.emplace_back(key.str(), &value);
  std::ranges::sort(pairs, [](const auto& a, const auto& b) {
    return a.second->source().begin < b.second->source().begin;
  });

  std::vector<Assignment> assignments;
  for (const auto& [key, value] : pairs) {
    Assignment assignment{name_of_flag(key), {}, place_of(value->source()) + ", " + printable(key)};
    if (std::ranges::count(assignments, assignment.name, &Assignment::name) > 0) {
      throw input_error("{}: it is given twice", assignment.place);
    }
    if (const toml::array* list = value->as_array()) {
      for (const toml::node& item : *list) {
        assignment.texts.push_back(scalar_text(item, assignment.place));
      }
    } else {
      assignment.texts.push_back(scalar_text(*value, assignment.place));
    }
    if (assignment.texts.empty()) throw input_error("{}: the array is empty", assignment.place);
    assignments.push_back(std::move(assignment));
  }
  return assignments;
}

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
  toml::table document;
  try {
    document = toml::parse(text, source.string());
  } catch (const toml::parse_error& error) {
    throw input_error("{}: {}", place_of(error.source()), printable(error.description()));
  }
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
  std::ifstream stream(file, std::ios::binary);
  if (!stream || std::filesystem::is_directory(file)) {
    throw input_error("cannot read {}: {}", file.string(),
                      stream ? "it is a folder" : last_system_error());
  }
  Suite suite = parse_suite(std::string(std::istreambuf_iterator<char>(stream), {}), file);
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
