// Telling a change from the noise of a few repeats.
#pragma once

#include <vector>

namespace shakedown {

struct Noise {
  double chance;  // that noise alone would part the two sets as far
  double margin;  // the share by which the ratio of their means may be off, with 95% confidence
};

// By Student's test of the logarithms, since times vary in proportion to their size.
// Each set needs two or more values, all positive.
Noise noise_between(std::vector<double> base, std::vector<double> changed);

// The largest of the chances that still counts as a finding, by Benjamini and Hochberg's rule: if
// nothing changed, one comparison in twenty has any, however many figures it has. Negative if none.
double largest_significant(std::vector<double> chances);

}  // namespace shakedown
