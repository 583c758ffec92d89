#include "benchmarks/word2vec/sampling.hpp"

#include <algorithm>
#include <cmath>

#include "base/statistics.hpp"

namespace shakedown::word2vec {
namespace {

std::uint32_t threshold_of(double chance) {
  return static_cast<std::uint32_t>(std::clamp(chance * 0x1p32, 0.0, 0x1p32 - 1));
}

std::vector<float> shares_of(const std::vector<double>& weights) {
  std::vector<float> shares(weights.size());
  std::ranges::transform(weights, shares.begin(), [sum = total(weights)](double weight) {
    return static_cast<float>(weight / sum);
  });
  return shares;
}

// Vose's method: each slot that has less than the mean is filled up from one that has more.
std::vector<Alias> alias_table(std::vector<double> weights) {
  const double each = mean(weights);
  std::vector<Alias> table(weights.size());
  std::vector<std::uint32_t> poor;
  std::vector<std::uint32_t> rich;
  for (std::uint32_t word = 0; word < weights.size(); ++word) {
    table[word] = {0, word};
    (weights[word] < each ? poor : rich).push_back(word);
  }
  while (!poor.empty() && !rich.empty()) {
    const std::uint32_t taker = poor.back();
    const std::uint32_t giver = rich.back();
    poor.pop_back();
    table[taker] = {threshold_of(weights[taker] / each), giver};
    weights[giver] -= each - weights[taker];
    if (weights[giver] >= each) continue;
    rich.pop_back();
    poor.push_back(giver);
  }
  return table;
}

}  // namespace

Sampling::Sampling(const WordTable& vocabulary, double sample)
    : keep_thresholds(vocabulary.size()) {
  for (std::size_t word = 0; word < vocabulary.size(); ++word) words += vocabulary.count(word);
  std::vector<double> weights(vocabulary.size());
  for (std::size_t word = 0; word < weights.size(); ++word) {
    const auto count = static_cast<double>(vocabulary.count(word));
    const double rarity = sample * static_cast<double>(words) / count;
    const double chance = sample > 0 ? std::min(1.0, std::sqrt(rarity) + rarity) : 1;
    keep_thresholds[word] = threshold_of(chance);
    weights[word] = chance * count;
  }
  kept_words = total(weights);
  kept_shares = shares_of(weights);
  for (std::size_t word = 0; word < weights.size(); ++word)
    weights[word] = std::pow(static_cast<double>(vocabulary.count(word)), 0.75);
  noise_shares = shares_of(weights);
  noise = alias_table(std::move(weights));
}

}  // namespace shakedown::word2vec
