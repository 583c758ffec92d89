#include "kernels/module_loader.hpp"

#include <dlfcn.h>

#include <stdexcept>

namespace shakedown {

const void* load_module(const std::string& name, const std::string& needs) {
  const std::string file = "libshakedown_" + name + ".so";
  void* library = ::dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL);
  const void* table =
      library == nullptr ? nullptr : ::dlsym(library, ("shakedown_" + name).c_str());
  if (table != nullptr) return table;
  const std::string cause = ::dlerror();
  if (cause.starts_with(file + ": cannot open")) {
    throw std::runtime_error("this program was built without " + needs + ", or its " + file +
                             " was left behind");
  }
  throw std::runtime_error(needs + " cannot be loaded (" + cause +
                           "); add its folder to LD_LIBRARY_PATH");
}

}  // namespace shakedown
