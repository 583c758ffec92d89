// Short names that tell entries, and their works, apart.
#pragma once

#include "analysis/entry.hpp"

namespace shakedown {

// For each entry its label, and just enough of its settings to tell it from the others.
// The setting `ignored` is never among them.
std::vector<std::string> names_of(const Entries& entries, std::string_view ignored = {});
// For each entry its benchmark, and just enough of its work to tell that from the others'.
std::vector<std::string> titles_of(const Entries& entries);
// The whole of its work: "rows 1M, depth 6, ...".
std::string work_in_words(const Entry& entry);

}  // namespace shakedown
