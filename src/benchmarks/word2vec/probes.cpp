#include "benchmarks/word2vec/probes.hpp"

#include <utility>

namespace shakedown::word2vec {

void add_probes(std::vector<RowPair>& probes, const Tokens& tokens, const Shape& shape,
                const Tables& tables, std::uint64_t key, std::size_t most) {
  std::uint32_t before = line_end;
  for (std::size_t place = 0; place < tokens.size() && most > 0; ++place) {
    const std::uint64_t bits = random_bits(key, place);
    const std::uint32_t word = tokens[place];
    if (word != line_end && !is_kept(tables, word, bits)) continue;
    const std::uint32_t context = std::exchange(before, word);
    if (word == line_end || context == line_end) continue;
    const auto outputs = static_cast<std::uint32_t>(shape.words);
    probes.push_back({context, outputs + word});
    for (unsigned k = 0; k < static_cast<unsigned>(shape.negatives); ++k)
      probes.push_back({context, outputs + negative_of(shape, tables, bits, k)});
    --most;
  }
}

ProbeLoss loss_of(std::span<const float> scores, std::span<const RowPair> probes,
                  const Shape& shape) {
  const auto each = static_cast<std::size_t>(shape.negatives) + 1;
  ProbeLoss loss;
  for (std::size_t first = 0; first < scores.size(); first += each, ++loss.pairs) {
    loss.sum += logistic_loss(scores[first], 1);
    for (std::size_t i = first + 1; i < first + each; ++i) {
      // As in training, a negative that is the word itself does not count.
      if (probes[i].output != probes[first].output) loss.sum += logistic_loss(scores[i], 0);
    }
  }
  return loss;
}

}  // namespace shakedown::word2vec
