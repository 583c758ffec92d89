// Continuing a run from its results file.
#pragma once

#include <filesystem>

#include "harness/cases.hpp"
#include "results/results.hpp"

namespace shakedown {

// Stands for these cases, and for whatever else `more` says of how they are run.
std::string cases_key(const std::vector<Case>& cases, std::vector<std::string> more = {});

// It has its figures. One that failed its check is done: running it again would hide the failure.
bool is_done(const CaseResult& result);
// Of the cases that are done.
ExitStatus status_of_done(const Results& results);

// Refuses a file that another build wrote, or that holds other cases than those of `key`.
Results read_to_resume(const std::filesystem::path& file, const std::string& key);

// Puts the done cases of `earlier` into `fresh`, which has none yet. Refuses other hardware.
void carry_over(const Results& earlier, Results& fresh);

}  // namespace shakedown
