// The limits that the roofline measured, for the cases that ran on the same machine.
#pragma once

#include "analysis/entry.hpp"

namespace shakedown {

// The same for entries of one file that have the same device, ranks, threads and SIMD target.
std::string machine_of(const Entry& entry);

// The highest that a passed one of `entries` measured. NaN if none did.
double ceiling_of(const Entries& entries, const std::string& figure);

// Derives, for each case that states its operations and bytes, their share of the ceilings.
void add_shares_of_ceilings(const Entries& entries);

}  // namespace shakedown
