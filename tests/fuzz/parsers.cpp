#include "tests/fuzz/parsers.hpp"

#include <fstream>
#include <optional>
#include <sstream>

#include "benchmarks/recsys/click_log.hpp"
#include "benchmarks/storage/block_writer.hpp"
#include "benchmarks/storage/formats.hpp"
#include "data/table_reader.hpp"
#include "kernels/host_array.hpp"

namespace shakedown::fuzz {
namespace {

namespace fs = std::filesystem;

enum Kind : std::uint8_t { table, click_text, click_binary, npz, tfrecord, kinds };

template <class T>
void append_bytes(std::span<const T> values, std::string& to) {
  to.append(reinterpret_cast<const char*>(values.data()), values.size_bytes());
}

std::string read_table(const fs::path& path, int parts) {
  const TableLayout layout = inspect_table(path);
  std::string found;
  for (int part = 0; part < parts; ++part) {
    TableReader reader(layout, {}, part, parts, 1);
    while (const auto chunk = reader.next()) {
      std::vector<float> spare(layout.is_libsvm ? 8 : layout.columns);
      for (std::size_t row = 0; row < chunk->rows(); ++row)
        append_bytes(std::span(chunk->row(row, spare), spare.size()), found);
    }
  }
  return found;
}

std::string read_clicks(const fs::path& path, int parts) {
  std::string found;
  for (int part = 0; part < parts; ++part) {
    const auto examples = recsys::open_click_log(path)(64, part, parts).decode_own();
    append_bytes(std::span(examples), found);
  }
  return found;
}

// Reads are never smaller than a page, so the first holds an archive's headers.
std::string read_samples(const storage::Format& format, std::string_view bytes, int parts) {
  const auto parser = format.make_parser({bytes.size() % 2 == 0, false});
  parser->start(std::ssize(bytes));
  std::int64_t samples = 0;
  for (std::size_t step = parts == 1 ? 4096 : 4096 + 7; !bytes.empty();) {
    const std::vector<char> piece(bytes.begin(), bytes.begin() + std::min(step, bytes.size()));
    samples += parser->take(piece);
    bytes.remove_prefix(piece.size());
    if (parts > 1) step = 7;
  }
  return std::to_string(samples);
}

std::string contents_of(const storage::Format& format, const fs::path& path) {
  HostArray<char> buffer(storage::BlockWriter::buffer_bytes);
  storage::BlockWriter writer(RawFile::create(path, false, 0), buffer.data());
  format.write({40, 40, 3, 1}, writer);
  writer.finish();
  return (std::ostringstream() << std::ifstream(path).rdbuf()).str();
}

}  // namespace

bool parse_any(std::string_view bytes, const fs::path& folder) {
  if (bytes.empty()) return false;
  const auto kind = static_cast<unsigned char>(bytes[0]) % kinds;
  bytes.remove_prefix(1);
  const fs::path path = folder / (kind == click_binary ? "input.bin" : "input");
  if (kind < npz) {
    fs::remove(path);  // some file systems write an emptied file out at once
    std::ofstream(path, std::ios::binary) << bytes;
  }
  const auto read_in = [&](int parts) -> std::optional<std::string> {
    try {
      if (kind == table) return read_table(path, parts);
      if (kind < npz) return read_clicks(path, parts);
      return read_samples(kind == npz ? storage::npz_format : storage::tfrecord_format, bytes,
                          parts);
    } catch (const std::runtime_error&) {
      return std::nullopt;
    }
  };
  const std::optional<std::string> whole = read_in(1);
  if (whole != read_in(3)) throw std::logic_error("read in parts, it gives another result");
  return whole.has_value();
}

std::vector<std::string> seeds(const fs::path& folder) {
  std::string clicks;
  for (const float label : {0.F, 1.F, 1.F}) recsys::append_line({label, {3, 70}, {0xAB12}}, clicks);
  std::vector<std::string> made;
  const auto add = [&](Kind kind, const std::string& bytes) {
    made.push_back(static_cast<char>(kind) + bytes);
  };
  add(table, "Title\r\n\"y\",a,b\r\n1,2.5,NA\r\n0,\"4\",5e3\r\n# note\r\n1,6,-7\r\n");
  add(table, "\xEF\xBB\xBFy;a;b;\n1;2,5;3;\n0;;5,25;\n1;6;7;");
  add(table, " 1  2 3\n0\t4 5 \n1 6 7\n");
  add(table, "1 qid:1 1:2.5 3:4 # note\n0 2:1\n1\n");
  add(click_text, clicks);
  add(click_binary, std::string(320, '\0'));
  add(npz, contents_of(storage::npz_format, folder / "seed"));
  add(tfrecord, contents_of(storage::tfrecord_format, folder / "seed"));
  return made;
}

}  // namespace shakedown::fuzz
