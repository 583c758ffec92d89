#include "benchmarks/word2vec/token_file.hpp"

#include "data/prefetcher.hpp"
#include "kernels/word2vec/math.hpp"

namespace shakedown::word2vec {

Tokens tokens_of(const WordBlock& block, const WordTable& vocabulary) {
  Tokens tokens;
  tokens.reserve(block.end / 4);
  block.split(
      [&](std::string_view word) {
        if (const std::uint32_t index = vocabulary.find(word); index != WordTable::absent)
          tokens.push_back(index);
      },
      [&] {
        if (tokens.empty() || tokens.back() != line_end) tokens.push_back(line_end);
      });
  return tokens;
}

TokenFile::TokenFile(const std::filesystem::path& folder, const BlockReader& reader,
                     bool blocks_adjoin, const WordTable& vocabulary, int threads)
    : file_(RawFile::scratch(folder)) {
  using Blocks = Prefetcher<Tokens>;
  Blocks blocks(
      [&]() -> Blocks::Task {
        auto make_block = reader();
        if (!make_block) return {};
        return
            [&, make_block = std::move(make_block)] { return tokens_of(make_block(), vocabulary); };
      },
      threads, 2 * static_cast<std::size_t>(threads));

  // A line's end is written only between two words, so the tokens do not depend on how the text
  // ends its lines, or on where its blocks end.
  bool owes_line_end = false;
  while (auto block = blocks.next()) {
    Tokens& tokens = *block;
    if (!tokens.empty() && tokens.front() == line_end) {
      owes_line_end = true;
      tokens.erase(tokens.begin());
    }
    if (tokens.empty()) continue;
    if (owes_line_end && size_ > 0) tokens.insert(tokens.begin(), line_end);
    owes_line_end = !blocks_adjoin || tokens.back() == line_end;
    if (tokens.back() == line_end) tokens.pop_back();
    file_.write({reinterpret_cast<const char*>(tokens.data()), tokens.size() * sizeof line_end},
                size_ * std::int64_t{sizeof line_end});
    size_ += std::ssize(tokens);
  }
}

Tokens TokenFile::read(Share range) const {
  Tokens tokens(static_cast<std::size_t>(range.size()));
  const std::span bytes(reinterpret_cast<char*>(tokens.data()), tokens.size() * sizeof line_end);
  if (file_.read(bytes, range.begin * std::int64_t{sizeof line_end}) != bytes.size())
    throw run_error("the scratch file has shrunk");
  return tokens;
}

}  // namespace shakedown::word2vec
