// Suites: lists of cases in TOML, built in or the user's own.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace shakedown {

// A parameter as someone wrote it, not yet checked.
struct Assignment {
  std::string name;
  std::vector<std::string> texts;  // a TOML array has several
  std::string place;               // "--depth" or "FILE, line 7, depth"
};

struct SuiteEntry {
  std::string benchmark;
  std::string place;
  std::vector<Assignment> assignments;
};

struct Suite {
  std::string name;
  std::string description;
  std::filesystem::path file;        // empty if built in; relative paths start from its folder
  std::vector<Assignment> defaults;  // for every entry whose benchmark has the parameter
  std::vector<SuiteEntry> entries;
};

Suite read_suite(const std::filesystem::path& file);

std::vector<Suite> built_in_suites();

}  // namespace shakedown
