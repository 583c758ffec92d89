#include "tests/fuzz/parsers.hpp"

#include <random>

#include "tests/support/helpers.hpp"

namespace shakedown::fuzz {
namespace {

void mutate(std::string& bytes, std::mt19937& draws) {
  constexpr std::string_view telling = "\n\r\t ,;\"#:.-e019\xFF";
  const std::size_t at =
      1 + draws() % std::min<std::size_t>(bytes.size(), draws() % 2 == 0 ? 200 : 1 << 20);
  const char byte =
      draws() % 4 == 0 ? static_cast<char>(draws()) : telling[draws() % telling.size()];
  const std::size_t removed = draws() % 8 == 0 ? draws() % 200 : draws() % 2;
  bytes.replace(at, removed, draws() % 3, byte);
}

TEST(Parsers, GiveOneResultForDamagedInputHoweverItIsSharedOut) {
  const ScratchFolder folder;
  std::mt19937 draws(1);
  int refused = 0;
  for (const std::string& seed : seeds(folder.path())) {
    ASSERT_TRUE(parse_any(seed, folder.path())) << seed;
    for (int trial = 0; trial < 200; ++trial) {
      std::string bytes = seed;
      for (int changes = 0; changes <= trial % 4; ++changes) mutate(bytes, draws);
      ASSERT_NO_THROW(refused += parse_any(bytes, folder.path()) ? 0 : 1)
          << testing::PrintToString(bytes);
    }
  }
  EXPECT_GT(refused, 400);
  EXPECT_LT(refused, 1500);
}

}  // namespace
}  // namespace shakedown::fuzz
