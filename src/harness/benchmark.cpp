#include "harness/benchmark.hpp"

#include <algorithm>

namespace shakedown {

const Parameter* Benchmark::find_parameter(std::string_view wanted) const {
  const auto found = std::ranges::find(parameters, wanted, &Parameter::name);
  return found == parameters.end() ? nullptr : &*found;
}

decltype(Benchmark::generate) on_root(decltype(Benchmark::generate) generate) {
  return [generate = std::move(generate)](const Settings& settings,
                                          const Benchmark::Generation& request) {
    std::string flags;
    request.ranks.on_root([&] { flags = generate(settings, request); });
    return flags;
  };
}

std::vector<Parameter> with_common_parameters(std::vector<Parameter> own) {
  own.push_back(Parameter::choice("device", {"auto", "cpu", "cuda"}, "where the work runs"));
  return with_host_parameters(std::move(own));
}

std::vector<Parameter> with_host_parameters(std::vector<Parameter> own) {
  own.insert(
      own.end(),
      {
          Parameter::count("threads", "", 1, 4096,
                           "threads of each rank; by default its share of its CPU mask and quota"),
          Parameter::count("seed", "1", 0, 1e15, "seed of generated data"),
          Parameter::count("repeats", "1", 1, 1000, "runs of the case; figures are their median"),
      });
  return own;
}

}  // namespace shakedown
