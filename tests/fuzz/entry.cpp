// For libFuzzer; scripts/fuzz builds it. It works in the current folder, and seeds corpus/.
#include <fstream>

#include "tests/fuzz/parsers.hpp"

// NOLINTBEGIN(readability-identifier-naming): libFuzzer's names
extern "C" int LLVMFuzzerInitialize(int* /*count*/, char*** /*arguments*/) {
  for (int i = 0; const std::string& seed : shakedown::fuzz::seeds("."))
    std::ofstream("corpus/seed" + std::to_string(i++), std::ios::binary) << seed;
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const char* bytes, std::size_t size) {
  shakedown::fuzz::parse_any({bytes, size}, ".");
  return 0;
}
// NOLINTEND(readability-identifier-naming)
