#include "data/table_reader.hpp"

#include "mpi/communicator.hpp"

namespace shakedown {
namespace {

TextFile open_part(const TableLayout& layout, int part, int parts) {
  TextFile file(layout.path);
  if (parts == 1) {
    file.select_lines(layout.data_offset, layout.data_offset);
    return file;
  }
  const std::int64_t first = layout.data_offset;
  const Share bytes = share_of(TextFile::exact_size(layout.path) - first, part, parts);
  file.select_lines(first, first + bytes.begin, first + bytes.end);
  return file;
}

std::size_t depth_for(int threads) { return 2 * static_cast<std::size_t>(threads); }

}  // namespace

TableReader::TableReader(TableLayout layout, std::vector<std::size_t> ignored, int part, int parts,
                         int threads)
    : layout_(std::move(layout)),
      ignored_(std::move(ignored)),
      file_(open_part(layout_, part, parts)),
      chunks_(
          [this]() -> Prefetcher<TableChunk>::Task {
            TextBlock block = file_.next_block();
            if (block.text.empty()) return {};
            return [this, block = std::move(block)] {
              return parse_table_block(block, layout_, ignored_);
            };
          },
          threads, depth_for(threads)) {}

std::size_t TableReader::buffer_bytes(int threads, double file_bytes) {
  const auto text = static_cast<double>(depth_for(threads) << 20);
  return static_cast<std::size_t>(2 * std::min(text, file_bytes));
}

TableGlimpse glimpse_table(const TableLayout& layout, const std::vector<std::size_t>& ignored) {
  TextFile file = open_part(layout, 0, 1);
  const TextBlock block = file.next_block();
  const double bytes = file.estimated_size() - static_cast<double>(layout.data_offset);
  return {parse_table_block(block, layout, ignored),
          std::max(1.0, bytes / static_cast<double>(block.text.size())), bytes};
}

}  // namespace shakedown
