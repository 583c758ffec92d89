#include "data/table_reader.hpp"

#include <zlib.h>

#include <cmath>

#include "base/text.hpp"
#include "tests/support/helpers.hpp"

namespace shakedown {
namespace {

using testing::HasSubstr;

class Tables : public testing::Test {
 public:
  // The rows as "1 2|3 nan", read in `parts` parts.
  static std::string read_file(const std::filesystem::path& path, int parts = 1,
                               const TableHints& hints = {},
                               const std::vector<std::size_t>& ignored = {}) {
    std::vector<std::string> rows;
    const TableLayout layout = inspect_table(path, hints);
    for (int part = 0; part < parts; ++part) {
      TableReader reader(layout, ignored, part, parts, 2);
      while (const auto chunk = reader.next()) {
        std::vector<float> spare(layout.is_libsvm ? 4 : layout.columns);
        for (std::size_t row = 0; row < chunk->rows(); ++row) {
          const float* cells = chunk->row(row, spare);
          rows.push_back(fmt::format("{}", fmt::join(cells, cells + spare.size(), " ")));
        }
      }
    }
    return join(rows, "|");
  }
  std::string read(std::string_view text, int parts = 1, const TableHints& hints = {}) {
    return read_file(folder.write("t.csv", text), parts, hints);
  }
  std::string refusal(std::string_view text, int parts = 1) {
    return refusal_of([&] { read(text, parts); });
  }
  std::filesystem::path compress(const std::string& text) const {
    auto path = folder.path() / "t.gz";
    gzFile file = gzopen(path.c_str(), "wb1");
    gzwrite(file, text.data(), static_cast<unsigned>(text.size()));
    gzclose(file);
    return path;
  }

  ScratchFolder folder;
};

TEST_F(Tables, EveryWayOfSavingGivesTheSameRowsInAnyNumberOfParts) {
  for (const char* text : {
           "1,2.5,-3\n0,4,5.25\n1,6,7\n",
           "1,2.5,-3\r\n0,4,5.25\r\n1,6,7",
           "1,2.5,-3\r0,4,5.25\r1,6,7\r",
           "\xEF\xBB\xBF"
           "1,2.5,-3\n0,4,5.25\n1,6,7\n",
           "\xEF\xBB\xBFy,a,b\n1,2.5,-3\n0,4,5.25\n1,6,7\n",
           "y\ta\tb\n1\t2.5\t-3\n0\t4\t5.25\n1\t6\t7\n",
           "y;a;b\n1;2,5;-3\n0;4;5,25\n1;6;7\n",
           "1;2,5;-3\n0;4;5,25\n1;6;7\n",
           "sep=;\ny;a;b\n1;2.5;-3\n0;4;5.25\n1;6;7\n",
           "y|a|b\n1|2.5|-3\n0|4|5.25\n1|6|7\n",
           "  1  2.5 -3 \n0\t4   5.25\n1 6 7\n",
           "\"y\",\"a, \"\"b\"\"\",\"c\"\n\"1\",\"2.5\",\"-3\"\n\"0\",\"4\",\"5.25\"\n1,6,7\n",
           "1,\"2,5\",-3\n0,4,\"5,25\"\n1,6,7\n",
           "y, a, b\n1, 2.5, -3\n0, 4, 5.25\n1, +6, 7e0\n",
           "Export 2026\n\ny,a,b\n1,2.5,-3\n0,4,5.25\n1,6,7\n",
           "My table\n1,2.5,-3\n0,4,5.25\n1,6,7\n",
           "Report,,\nRows,3,\n,,\ny,a,b\n1,2.5,-3\n0,4,5.25\n1,6,7\n,,\n,,\n",
           "y,a,b\n-,mm,kg\n1,2.5,-3\n0,4,5.25\n1,6,7\n",
           "# y,a,b\n1,2.5,-3\n# a note\n0,4,5.25\n1,6,7\n",
           "\n\n1,2.5,-3\n\n  \n0,4,5.25\n1,6,7\n\n\n",
           "True,2.5,-3\nFALSE,4,5.25\ntrue,6,7\n",
       }) {
    for (const int parts : {1, 2, 3, 50}) {
      EXPECT_EQ(read(text, parts), "1 2.5 -3|0 4 5.25|1 6 7") << text << " in " << parts;
    }
  }
}

TEST_F(Tables, MissingValuesHaveManySpellings) {
  for (const char* word :
       {"", "NA", "n/a", "NaN", "-nan", "null", "None", "?", "#N/A", "\\N", "\"\""}) {
    EXPECT_EQ(read(fmt::format("1,{0},3\n0,4,{0}\n{0},1,1\n", word)), "1 nan 3|0 4 nan|nan 1 1")
        << word;
  }
}

TEST_F(Tables, LibsvmLeavesAbsentEntriesMissing) {
  for (const int parts : {1, 4}) {
    EXPECT_EQ(read("# made by a tool\n1\n+1 qid:3 2:0 0:1.5 # note\r\n-1\t1:nan \n\n0 1:7", parts),
              "1 nan nan nan|1 1.5 nan 0|-1 nan nan nan|0 nan 7 nan");
  }
  EXPECT_THAT(refusal("1 1:2\n0 1:2 1:3\n"), HasSubstr("line 2: index 1 is given twice"));
  EXPECT_THAT(refusal("1 1:2\n0 1:2 3\n"), HasSubstr("line 2: \"3\" is not INDEX:VALUE"));
  EXPECT_THAT(refusal("1 1:2\n0 99999999999:1\n"), HasSubstr("line 2: index 99999999999 is past"));
}

TEST_F(Tables, BrokenFilesNameTheLineAndTheCause) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"", "empty"},
      {"y,a,b\n", "line 1: no row of numbers"},
      {"1,2,5\n0,4,5\n1,6\n", "line 3: 2 cells where the other rows have 3"},
      {"1,2\n0,4,5\n1,6,7\n1,6,7\n", "line 1: 2 cells where the other rows have 3"},
      {"1,2,5\r\n\r\n0,4,5,6\r\n1,6,7\r\n1,6,7\r\n", "line 3: 4 cells"},
      {"y,a,b\n1,x2,3\n0,4,5\n1,6,7\n", "line 2: \"x2\" in column 2 (\"a\") is not a number"},
      {"1,x2,3\n0,4,5\n1,6,7\n", "line 1: \"x2\" is not a number"},
      {"1,2,5\n0,4,5\n1,6,7\n1,#DIV/0!,7\n", "line 4: \"#DIV/0!\""},
      {"1,2,5\n0,inf,5\n", "line 2: \"inf\" in column 2 is infinite"},
      {"1,2,5\n0,1e39,5\n", "line 2: \"1e39\" in column 2 is infinite"},
      {"1,2,5\n1,2,5\n1,2,5\n0,4,\"5\n", "line 4: a quote is not closed"},
      {"1\t1,234\t5\n0\t2,500\t5\n", "line 1: the comma in \"1,234\" could mark"},
      {"1;2,5;3\n0;1.234,5;5\n1;2,5;3\n1;2,5;3\n", "line 2: \"1.234,5\""},
      {"0,1,2,3\n1,5,5,5\n", "line 1: this could be column names or data"},
      {"y,wind\n1,NW\n0,SE\n", "--ignore 2"},
      {"a,b,c\n1,2,5,3,5\n0,2,5,3,5\n", "line 1: 3 cells where the rows have 5"},
      {std::string("\xFF\xFE"
                   "1\0,\0",
                   6),
       "UTF-16"},
      {std::string("PK\3\4\0\0", 6), "not plain text"},
  };
  for (const auto& [text, expected] : cases) {
    for (const int parts : {1, 3}) EXPECT_THAT(refusal(text, parts), HasSubstr(expected)) << text;
  }
}

TEST_F(Tables, HintsSettleWhatIsAmbiguous) {
  EXPECT_EQ(read("0,1,2,3\n1,5,5,5\n", 1, {true, {}}), "1 5 5 5");
  EXPECT_EQ(read("0,1,2,3\n1,5,5,5\n", 1, {false, {}}), "0 1 2 3|1 5 5 5");
  EXPECT_EQ(read("1\t1,250\n", 1, {{}, ','}), "1 1.25");
  EXPECT_EQ(read_file(folder.write("w.csv", "y,wind\n1,NW\n0,\"S,E\"\n"), 1, {}, {1}),
            "1 nan|0 nan");
}

TEST_F(Tables, ColumnsAreFoundByNameOrNumber) {
  const TableLayout layout =
      inspect_table(folder.write("t.csv", ",in,in\nY,Age,size\n1,2,5\n0,4,5\n"));
  EXPECT_EQ(layout.find_column("age"), 1);
  EXPECT_EQ(layout.find_column("1"), 0);
  EXPECT_EQ(layout.find_column("last"), 2);
  EXPECT_THAT(refusal_of([&] { return layout.find_column("sise"); }),
              HasSubstr("did you mean size?"));
}

TEST_F(Tables, ManyBlocksReadAlikePlainAndCompressed) {
  std::string text = "y,a\r\n";
  std::vector<std::string> rows;
  for (int i = 0; i < 400'000; ++i) {
    text += fmt::format("{},{}\r\n", i % 2, i);
    rows.push_back(fmt::format("{} {}", i % 2, i));
  }
  const std::string expected = join(rows, "|");
  const auto compressed = compress(text);
  for (const int parts : {1, 3}) {
    EXPECT_TRUE(read(text, parts) == expected);
    EXPECT_TRUE(read_file(compressed, parts) == expected);
  }
  EXPECT_THAT(refusal(text + "1,x\r\n", 3), HasSubstr("line 400002:"));
  std::filesystem::resize_file(compressed, std::filesystem::file_size(compressed) - 100);
  EXPECT_THAT(refusal_of([&] { read_file(compressed); }), HasSubstr("cut short"));
}

TEST_F(Tables, ALineMayBeLongerThanABlock) {
  std::string line = "1";
  for (int i = 0; i < 300'000; ++i) line += ",0.125";
  const std::string text = line + '\n' + line + '\n' + line;
  EXPECT_EQ(std::ranges::count(read(text, 4), '|'), 2);
}

}  // namespace
}  // namespace shakedown
