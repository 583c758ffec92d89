// The one reader of CSV, TSV and LIBSVM files: a rank's part of a table, as a stream of chunks.
#pragma once

#include "data/prefetcher.hpp"
#include "data/table_parser.hpp"

namespace shakedown {

class TableReader {
 public:
  // The parts, in order, are the whole table: each has the lines that start in its share of bytes.
  TableReader(TableLayout layout, std::vector<std::size_t> ignored, int part, int parts,
              int threads);

  std::optional<TableChunk> next() { return chunks_.next(); }

  // The most that a reader holds, on top of the chunks that its caller keeps.
  static std::size_t buffer_bytes(int threads, double file_bytes);

 private:
  TableLayout layout_;
  std::vector<std::size_t> ignored_;
  TextFile file_;
  Prefetcher<TableChunk> chunks_;
};

// The first chunk, for planning without reading the whole file.
struct TableGlimpse {
  TableChunk chunk;
  double times_larger = 1;  // the whole table, as far as can be told
  double text_bytes = 0;
};
TableGlimpse glimpse_table(const TableLayout& layout, const std::vector<std::size_t>& ignored);

}  // namespace shakedown
