// A rank's share of a corpus, as blocks of text that threads can split into words. Ranks take
// blocks in turn, so each sees all parts of a text that is sorted, and no line is too long.
#pragma once

#include <bit>
#include <cstring>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

#include "harness/parameters.hpp"
#include "mpi/communicator.hpp"

namespace shakedown::word2vec {

// A longer word is cut, between two characters.
constexpr std::size_t longest_word = 1000;

// The words that start in [begin, end) are this block's. The text has blanks after its last word.
struct WordBlock {
  std::string text;
  std::size_t begin = 0;
  std::size_t end = 0;

  // Spaces and all control characters part words. LF and CR end a line too.
  template <class OnWord, class OnLineEnd>
  void split(const OnWord& on_word, const OnLineEnd& on_line_end) const {
    const auto* bytes = reinterpret_cast<const unsigned char*>(text.data());
    std::size_t at = begin;
    while (at > 0 && bytes[at - 1] > ' ' && bytes[at] > ' ') ++at;
    while (at < end) {
      if (bytes[at] <= ' ') {
        if (bytes[at] == '\n' || bytes[at] == '\r') on_line_end();
        ++at;
        continue;
      }
      const std::size_t start = at;
      at = end_of_word(at);
      std::size_t length = std::min(at - start, longest_word);
      while (length < at - start && length > 1 && (bytes[start + length] & 0xC0) == 0x80) --length;
      on_word(std::string_view(text.data() + start, length));
    }
  }

  // Eight bytes at a time, which spares a wrongly predicted branch for each word.
  [[nodiscard]] std::size_t end_of_word(std::size_t at) const {
    constexpr std::uint64_t each = 0x0101010101010101;
    for (;; at += 8) {
      std::uint64_t bytes = 0;
      std::memcpy(&bytes, text.data() + at, sizeof bytes);
      const std::uint64_t blanks = (bytes - each * (' ' + 1)) & ~bytes & each * 0x80;
      if (blanks != 0) return at + static_cast<std::size_t>(std::countr_zero(blanks)) / 8;
    }
  }
};

// Returns what makes the next block, or an empty function at the end. What it returns may be called
// on any thread, and the reader itself on one at a time.
using BlockReader = std::function<std::function<WordBlock()>()>;

BlockReader read_text_file(const std::filesystem::path& path, int part, int parts);
// The file of --train, or the generated text.
BlockReader read_corpus(const Settings& settings, const Communicator& ranks);

}  // namespace shakedown::word2vec
