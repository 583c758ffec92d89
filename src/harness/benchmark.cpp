#include "harness/benchmark.hpp"

#include <algorithm>

namespace shakedown {

const Parameter* Benchmark::find_parameter(std::string_view wanted) const {
  const auto found = std::ranges::find(parameters, wanted, &Parameter::name);
  return found == parameters.end() ? nullptr : &*found;
}

std::vector<Parameter> with_common_parameters(std::vector<Parameter> own) {
  own.insert(
      own.end(),
      {
          Parameter::choice("device", {"auto", "cpu", "cuda"}, "where the work runs"),
          Parameter::count("threads", "", 1, 4096,
                           "threads of each rank; by default its share of its CPU mask and quota"),
          Parameter::count("seed", "1", 0, 1e15, "seed of generated data"),
          Parameter::count("repeats", "1", 1, 1000, "runs of the case; figures are their median"),
      });
  return own;
}

}  // namespace shakedown
