// Scores vectors on analogies, on pairs of words that people have rated, and on planted topics.
#pragma once

#include <optional>

#include "benchmarks/word2vec/vectors.hpp"
#include "harness/benchmark.hpp"

namespace shakedown::word2vec {

struct Questions {
  std::string name;  // for its metrics
  struct Line {
    std::vector<std::string> words;  // four, or two with a rating
    double rating = 0;
  };
  std::vector<Line> lines;
};

// Every file of --eval. Throws, with the line, if one is neither kind.
std::vector<Questions> read_questions(const Settings& settings);

// Case is ignored, and questions with an unknown word are left out.
void add_scores(const Vectors& vectors, const std::vector<Questions>& sets,
                std::vector<Figure>& figures);

// Of the generated corpus's common words, the share whose nearest neighbour has their topic.
// Nothing if too few words were seen often enough to have learnt theirs.
std::optional<double> topic_recovery(const Vectors& vectors, const std::vector<float>& kept_shares,
                                     double kept_words);

}  // namespace shakedown::word2vec
