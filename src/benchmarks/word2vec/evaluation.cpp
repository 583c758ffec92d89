#include "benchmarks/word2vec/evaluation.hpp"

#include <algorithm>
#include <numeric>
#include <set>

#include "base/text.hpp"
#include "base/units.hpp"
#include "benchmarks/word2vec/generator.hpp"
#include "data/cells.hpp"
#include "system/kernel_files.hpp"

namespace shakedown::word2vec {
namespace {

namespace fs = std::filesystem;

// gensim's limit.
constexpr std::size_t most_candidates = 300'000;

std::vector<std::string> cells_of(std::string_view line, char separator) {
  std::vector<std::string> cells;
  for (CellCursor cursor(line.data(), line.data() + line.size(), separator); !cursor.done();) {
    if (const std::string_view cell = cursor.next(); !cell.empty())
      cells.push_back(lower_case(cell));
  }
  return cells;
}

std::optional<Questions::Line> question_of(std::string_view line) {
  for (const char separator : {'\t', ';', ',', ' '}) {
    std::vector<std::string> cells = cells_of(line, separator);
    if (cells.size() == 3) std::ranges::replace(cells[2], ',', '.');
    const auto number = cells.size() >= 3 ? parse_real(cells.back()) : std::nullopt;
    if (cells.size() == 3 && number) return Questions::Line{{cells[0], cells[1]}, *number};
    if (cells.size() == 4 && !number && !parse_real(cells[2])) return Questions::Line{cells};
  }
  return std::nullopt;
}

Questions read_file(const fs::path& path) {
  Questions set{lower_case(path.stem().string()), {}};
  std::ranges::replace_if(
      set.name, [](unsigned char letter) { return std::isalnum(letter) == 0; }, '_');
  TextFile file(path);
  for (TextBlock block; !(block = file.next_block()).text.empty();) {
    if (block.offset == 0) refuse_binary(path, block.text);
    const std::string_view text = block.text;
    for (std::size_t at = block.offset == 0 && text.starts_with("\xEF\xBB\xBF") ? 3 : 0, end = 0;
         at < text.size(); at = end) {
      end = text.find_first_of("\r\n", at) + 1;
      const std::string_view line = text.substr(at, end - at);
      if (line.find_first_not_of(" \t\r\n,;") == std::string_view::npos || line[0] == '#' ||
          line[0] == ':')
        continue;
      const auto question = question_of(line);
      // A title or a header has no rating, and may have four words by chance.
      if (set.lines.size() == 1 && question && question->words.size() == 2 &&
          set.lines[0].words.size() == 4)
        set.lines.clear();
      if (question && (set.lines.empty() || question->words.size() == set.lines[0].words.size())) {
        set.lines.push_back(*question);
      } else if (!set.lines.empty()) {
        throw error_at(
            path, block.offset + static_cast<std::int64_t>(at),
            fmt::format("{} is not {}", excerpt(trim(line)),
                        set.lines[0].words.size() == 4 ? "four words" : "two words and a rating"));
      }
    }
  }
  if (set.lines.empty())
    throw input_error("{}: no line has four words, or two words and a rating", path.string());
  return set;
}

// Equal values share the mean of their ranks.
std::vector<double> ranks_of(const std::vector<double>& values) {
  std::vector<double> sorted = values;
  std::ranges::sort(sorted);
  std::vector<double> ranks;
  ranks.reserve(values.size());
  for (const double value : values) {
    const auto equal = std::ranges::equal_range(sorted, value);
    ranks.push_back(static_cast<double>((equal.begin() - sorted.begin()) +
                                        (equal.end() - sorted.begin()) - std::ssize(values)) /
                    2);
  }
  return ranks;
}

// NaN if either is constant. The ranks have a mean of 0.
double spearman(const std::vector<double>& a, const std::vector<double>& b) {
  const std::vector<double> x = ranks_of(a);
  const std::vector<double> y = ranks_of(b);
  const auto product = [](const auto& p, const auto& q) {
    return std::inner_product(p.begin(), p.end(), q.begin(), 0.0);
  };
  return product(x, y) / std::sqrt(product(x, x) * product(y, y));
}

double accuracy(const Vectors& vectors, const std::vector<std::vector<std::uint32_t>>& questions,
                std::span<const std::uint32_t> same_as) {
  std::vector<Vectors::Query> queries;
  queries.reserve(questions.size());
  for (const auto& words : questions)
    queries.push_back({{words[0], -1}, {words[1], 1}, {words[2], 1}});
  const std::vector<std::uint32_t> answers = vectors.nearest(queries, same_as);
  double right = 0;
  for (std::size_t i = 0; i < questions.size(); ++i) right += answers[i] == questions[i][3] ? 1 : 0;
  return right / static_cast<double>(questions.size());
}

}  // namespace

std::vector<Questions> read_questions(const Settings& settings) {
  std::vector<Questions> sets;
  for (const fs::path& given : settings.paths("eval")) {
    std::vector<fs::path> files{given};
    if (fs::is_directory(given)) {
      files = kernel_folder(given);
      std::erase_if(files, [](const fs::path& file) {
        return !std::set<std::string>{".txt", ".tsv", ".csv"}.contains(
            lower_case(file.extension().string()));
      });
      if (files.empty())
        throw input_error("--eval: {} has no .txt, .tsv or .csv file", given.string());
    }
    for (const fs::path& file : files) {
      Questions set = read_file(file);
      if (std::ranges::count(sets, set.name, &Questions::name) > 0)
        throw input_error("--eval: two files would both give the metric {}; rename one", set.name);
      sets.push_back(std::move(set));
    }
  }
  return sets;
}

void add_scores(const Vectors& vectors, const std::vector<Questions>& sets,
                std::vector<Figure>& figures) {
  if (sets.empty()) return;
  WordTable folded;  // each one's count is the commonest word that is spelled so
  std::vector<std::uint32_t> same_as(std::min(vectors.shape.words, most_candidates));
  const auto word_of = [&](const std::string& spelling) {
    const std::uint32_t found = folded.find(spelling);
    return found == WordTable::absent ? found : static_cast<std::uint32_t>(folded.count(found));
  };
  for (std::uint32_t word = 0; word < same_as.size(); ++word) {
    const std::string spelling = lower_case(vectors.vocabulary.word(word));
    if (word_of(spelling) == WordTable::absent) folded.add(spelling, hash_of(spelling), word);
    same_as[word] = word_of(spelling);
  }
  for (const Questions& set : sets) {
    std::vector<std::vector<std::uint32_t>> known;
    std::vector<double> ratings;
    std::vector<double> cosines;
    for (const Questions::Line& line : set.lines) {
      std::vector<std::uint32_t> words(line.words.size());
      std::ranges::transform(line.words, words.begin(), word_of);
      if (std::ranges::count(words, WordTable::absent) > 0) continue;
      ratings.push_back(line.rating);
      cosines.push_back(vectors.cosine(words[0], words[1]));
      known.push_back(std::move(words));
    }
    const bool is_analogies = set.lines[0].words.size() == 4;
    const double score =
        is_analogies ? accuracy(vectors, known, same_as) : spearman(ratings, cosines);
    if (!std::isnan(score))
      figures.push_back({set.name + (is_analogies ? "_accuracy" : "_spearman"), "1", score, true});
    figures.push_back({set.name + "_used", "1", static_cast<double>(known.size())});
  }
}

std::optional<double> topic_recovery(const Vectors& vectors, const std::vector<float>& kept_shares,
                                     double kept_words) {
  constexpr double least_windows = 500;
  const auto often = std::ranges::partition_point(
      kept_shares, [&](float share) { return share * kept_words >= least_windows; });
  std::vector<std::uint32_t> words(
      std::min<std::size_t>(1000, static_cast<std::size_t>(often - kept_shares.begin())));
  if (words.size() < std::size_t{4} * GeneratedText::topics) return std::nullopt;
  std::iota(words.begin(), words.end(), 0U);
  std::vector<Vectors::Query> queries;
  queries.reserve(words.size());
  for (const std::uint32_t word : words) queries.push_back({{word, 1}});
  const std::vector<std::uint32_t> neighbours = vectors.nearest(queries, words);
  const auto topic = [&](std::uint32_t word) {
    return GeneratedText::topic_of(vectors.vocabulary.word(word));
  };
  const auto recovered = std::ranges::count_if(words, [&](std::uint32_t word) {
    return neighbours[word] != WordTable::absent && topic(word) == topic(neighbours[word]);
  });
  return static_cast<double>(recovered) / static_cast<double>(words.size());
}

}  // namespace shakedown::word2vec
