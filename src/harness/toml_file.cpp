#include "harness/toml_file.hpp"

#include <algorithm>
#include <fstream>

#include "base/error.hpp"
#include "base/text.hpp"
#include "harness/parameters.hpp"

namespace shakedown {

std::string read_whole_file(const std::filesystem::path& file) {
  std::ifstream stream(file, std::ios::binary);
  if (!stream || std::filesystem::is_directory(file)) {
    throw input_error("cannot read {}: {}", file.string(),
                      stream ? "it is a folder" : last_system_error());
  }
  return {std::istreambuf_iterator<char>(stream), {}};
}

toml::table parse_toml(std::string_view text, const std::filesystem::path& source) {
  try {
    return toml::parse(text, source.string());
  } catch (const toml::parse_error& error) {
    throw input_error("{}: {}", place_of(error.source()), printable(error.description()));
  }
}

std::string place_of(const toml::source_region& source) {
  return fmt::format("{}, line {}", source.path ? *source.path : "", source.begin.line);
}

std::string scalar_text(const toml::node& node, const std::string& place) {
  if (const auto* text = node.as_string()) return text->get();
  if (const auto* whole = node.as_integer()) return std::to_string(whole->get());
  if (const auto* real = node.as_floating_point()) return to_text(real->get());
  if (const auto* truth = node.as_boolean()) return truth->get() ? "yes" : "no";
  throw input_error("{}: give a number, a string, or an array of them", place);
}

std::vector<std::pair<std::string, const toml::node*>> entries_of(const toml::node& node,
                                                                  std::string_view what) {
  const toml::table* table = node.as_table();
  if (table == nullptr) throw input_error("{}: {} must be a table", place_of(node.source()), what);
  std::vector<std::pair<std::string, const toml::node*>> pairs;
  for (const auto& [key, value] : *table) pairs.emplace_back(key.str(), &value);
  std::ranges::sort(pairs, [](const auto& a, const auto& b) {
    return a.second->source().begin < b.second->source().begin;
  });
  return pairs;
}

std::vector<Assignment> assignments_of(const toml::node& node, std::string_view what) {
  std::vector<Assignment> assignments;
  for (const auto& [key, value] : entries_of(node, what)) {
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

}  // namespace shakedown
