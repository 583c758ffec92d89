// The limits that the roofline measured, for the cases that ran on the same machine.
#pragma once

#include "analysis/entry.hpp"

namespace shakedown {

// The same for entries of one file that have the same device, ranks, threads and SIMD target.
std::string machine_of(const Entry& entry);

// The passed one of `entries` that shows their memory's ceiling. Null if none measured it.
const Entry* memory_probe_of(const Entries& entries);

// Each is NaN if no passed one of `entries` measured it.
double memory_ceiling_of(const Entries& entries);
double product_ceiling_of(const Entries& entries, const std::string& precision);

// Derives, for each case that states its operations and bytes, their share of the ceilings.
void add_shares_of_ceilings(const Entries& entries);

}  // namespace shakedown
