#include "cli/commands.hpp"
#include "mpi/job.hpp"

int main(int argc, char** argv) {
  using namespace shakedown;
  try {
    return static_cast<int>(dispatch({argv, argv + argc}));
  } catch (const std::exception& exception) {
    return static_cast<int>(report_once(as_error(exception)));
  }
}
