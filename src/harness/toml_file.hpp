// TOML as assignments of text, so that files and the command line are checked by the same code.
#pragma once

#include <toml++/toml.h>

#include "harness/suite.hpp"

namespace shakedown {

std::string read_whole_file(const std::filesystem::path& file);
toml::table parse_toml(std::string_view text, const std::filesystem::path& source);

// "FILE, line 7".
std::string place_of(const toml::source_region& source);
std::string scalar_text(const toml::node& node, const std::string& place);

// The entries of a table, in the order written. `what` names it, for the error if it is none.
std::vector<std::pair<std::string, const toml::node*>> entries_of(const toml::node& node,
                                                                  std::string_view what);
std::vector<Assignment> assignments_of(const toml::node& node, std::string_view what);

}  // namespace shakedown
