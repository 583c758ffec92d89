#include "base/text.hpp"

#include "base/output_file.hpp"
#include "base/statistics.hpp"
#include "base/units.hpp"
#include "tests/support/helpers.hpp"

namespace shakedown {
namespace {

using testing::HasSubstr;

TEST(Units, CountsAreDecimal) {
  EXPECT_EQ(parse_count("10M"), 10'000'000);
  EXPECT_EQ(parse_count("1.1k"), 1100);
  EXPECT_EQ(parse_count("1e6"), 1'000'000);
  for (const char* text : {"", "1.5", "10X", "M", "nan", "1e30", "1 000"}) {
    EXPECT_FALSE(parse_count(text)) << text;
  }
  EXPECT_EQ(format_count(2'500'000), "2500k");
}

TEST(Units, ByteSizesAreBinary) {
  EXPECT_EQ(parse_bytes("64K"), 65536);
  for (const char* text : {"8G", "8GiB", "8gb"}) EXPECT_EQ(parse_bytes(text), 8LL << 30) << text;
  EXPECT_FALSE(parse_bytes("GiB"));
}

TEST(Units, QuantitiesReadEasily) {
  EXPECT_EQ(format_quantity(0.01234, "s"), "12.34 ms");
  EXPECT_EQ(format_quantity(0.99997, "s"), "1000 ms");
  EXPECT_EQ(format_quantity(1536, "B"), "1.500 KiB");
  EXPECT_EQ(format_quantity(2.5e9, "B/s"), "2.500 GB/s");
  EXPECT_EQ(format_quantity(0.505441, "1"), "0.50544");
}

TEST(Text, SuggestsTheClosestName) {
  EXPECT_EQ(suggestion("--dept", {"--bins", "--depth"}), "did you mean --depth?");
  EXPECT_EQ(suggestion("max_depth", {"bins", "depth"}), "did you mean depth?");
  EXPECT_EQ(suggestion("zzzzzz", {"bins", "depth"}), "the choices are bins, depth");
}

TEST(Text, AUsersTextStaysText) {
  EXPECT_EQ(printable("a\033[2J\n"), "a\\x1b[2J\\x0a");
  EXPECT_EQ(valid_utf8("caf\xE9!"), "caf\uFFFD!");
  EXPECT_EQ(shell_word("it's $HOME"), R"('it'\''s $HOME')");
}

TEST(Statistics, MedianKeepsANan) {
  EXPECT_EQ(median({3, 1, 2, 10}), 2.5);
  EXPECT_TRUE(std::isnan(median({1, NAN, 2})));
  EXPECT_EQ(relative_spread({9, 10, 11}), 0.2);
}

TEST(OutputFile, LeavesNothingUnlessCommitted) {
  const ScratchFolder folder;
  OutputFile(folder.path() / "a").write("half");
  EXPECT_TRUE(std::filesystem::is_empty(folder.path()));
}

TEST(Trim, OfBlanksIsEmptyButStillPointsAtThem) {
  const std::string_view blanks = "  ";
  EXPECT_EQ(trim(blanks), "");
  EXPECT_EQ(trim(blanks).data(), blanks.data());
}

TEST(OutputFile, NeverReplacesAnInput) {
  ScratchFolder folder;
  const auto path = folder.write("a", "data");
  EXPECT_THAT(refusal_of([&] { check_output_path(path, false); }), HasSubstr("--force"));
  EXPECT_THAT(refusal_of([&] { check_output_path(path, true, {path}); }), HasSubstr("an input"));
}

}  // namespace
}  // namespace shakedown
