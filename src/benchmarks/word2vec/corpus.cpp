#include "benchmarks/word2vec/corpus.hpp"

#include <algorithm>

#include "benchmarks/word2vec/generator.hpp"
#include "data/text_file.hpp"

namespace shakedown::word2vec {
namespace {

// Room to read whole words of eight bytes past the last one.
const std::string padding(16, ' ');

class FileBlocks {
 public:
  FileBlocks(const std::filesystem::path& path, int part, int parts)
      : file_(path), next_(part), parts_(parts) {
    file_.read(held_, 1 << 16);
    refuse_binary(path, held_);
    if (held_.starts_with("\xEF\xBB\xBF")) held_.replace(0, 3, "   ");
    // Enough blocks for the ranks' shares to come out even.
    const double size = held_.empty() ? 0 : file_.estimated_size();
    block_bytes_ = static_cast<std::int64_t>(std::clamp(size / 64 / parts, 4096.0, 0x1p18));
  }

  std::function<WordBlock()> next() {
    const std::int64_t begin = std::exchange(next_, next_ + parts_) * block_bytes_;
    // The byte before shows whether a word starts at the first, and those after finish the last.
    const std::int64_t first = std::max<std::int64_t>(begin - 1, 0);
    const auto length = static_cast<std::size_t>(begin - first + block_bytes_) + longest_word + 1;
    if (first > held_offset_ + std::ssize(held_)) file_.skip_to(first);
    held_.erase(0, static_cast<std::size_t>(first - std::exchange(held_offset_, first)));
    if (held_.size() < length) file_.read(held_, length - held_.size());
    const auto start = static_cast<std::size_t>(begin - first);
    if (held_.size() <= start) return {};
    return [block = WordBlock{
                held_.substr(0, length) + padding, start,
                std::min(held_.size(), start + static_cast<std::size_t>(block_bytes_))}]() mutable {
      return std::move(block);
    };
  }

 private:
  TextFile file_;
  std::string held_;
  std::int64_t held_offset_ = 0;
  std::int64_t block_bytes_ = 0;
  std::int64_t next_;
  int parts_;
};

}  // namespace

BlockReader read_text_file(const std::filesystem::path& path, int part, int parts) {
  return [blocks = std::make_shared<FileBlocks>(path, part, parts)] { return blocks->next(); };
}

BlockReader read_corpus(const Settings& settings, const Communicator& ranks) {
  if (settings.has("train"))
    return read_text_file(settings.text("train"), ranks.rank(), ranks.size());
  return [text = GeneratedText(settings, ranks.size()), next = std::int64_t{ranks.rank()},
          parts = ranks.size()]() mutable -> std::function<WordBlock()> {
    if (next >= text.blocks()) return {};
    return [text, index = std::exchange(next, next + parts)] {
      WordBlock block{text.block(index)};
      block.end = block.text.size();
      block.text += padding;
      return block;
    };
  };
}

}  // namespace shakedown::word2vec
