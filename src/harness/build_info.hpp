// How this program was built. The build writes the definition.
#pragma once

namespace shakedown {

struct BuildInfo {
  const char* version;
  const char* commit;
  const char* compiler;
  const char* flags;
  bool optimised;
};

BuildInfo build_info();

}  // namespace shakedown
