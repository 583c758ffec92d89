#include "benchmarks/word2vec/vocabulary.hpp"

#include <map>

#include "kernels/random.hpp"
#include "tests/support/helpers.hpp"

namespace shakedown::word2vec {
namespace {

TEST(Vocabulary, IsExactInAnyMemoryAndAnyNumberOfParts) {
  std::map<std::string, std::int64_t> counts;
  std::string text;
  for (std::uint64_t i = 0; i < 200'000; ++i) {
    const std::uint64_t bits = random_bits(1, i);
    const std::string word = std::string(i % 1000 == 0 ? 900 : bits % 3, 'x') +
                             std::to_string((bits >> 8) % (1 + (bits >> 40) % 30'000));
    ++counts[word];
    text += word + " \t\n\r"[bits >> 62];
  }
  ScratchFolder folder;
  const auto path = folder.write("corpus", text);
  Communicator alone;
  for (const std::size_t most_bytes : {std::size_t{300'000}, std::size_t{1} << 30}) {
    const WordTable words =
        count_words([&] { return read_text_file(path, 0, 1); }, alone, 3, 2, most_bytes);
    EXPECT_EQ(words.size(),
              std::ranges::count_if(counts, [](const auto& entry) { return entry.second >= 2; }));
    for (std::size_t i = 0; i < words.size(); ++i) {
      ASSERT_EQ(words.count(i), counts[std::string(words.word(i))]);
      ASSERT_GE(words.count(i == 0 ? 0 : i - 1), words.count(i));
    }
  }
  for (int part = 0; part < 7; ++part) {
    const WordTable words = count_words([&] { return read_text_file(path, part, 7); }, alone, 1, 1);
    for (std::size_t i = 0; i < words.size(); ++i)
      counts[std::string(words.word(i))] -= words.count(i);
  }
  EXPECT_TRUE(std::ranges::all_of(counts, [](const auto& entry) { return entry.second == 0; }));
}

}  // namespace
}  // namespace shakedown::word2vec
