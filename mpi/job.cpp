#include "mpi/job.hpp"

#include <array>
#include <boost/mpi/environment.hpp>
#include <cstdio>
#include <cstdlib>
#include <thread>

#include "base/text.hpp"
#include "base/units.hpp"

namespace shakedown {
namespace {

std::optional<std::int64_t> first_number_in(std::initializer_list<const char*> variables) {
  for (const char* name : variables) {
    if (const auto text = environment_variable(name)) return parse_count(*text);
  }
  return std::nullopt;
}

std::optional<std::int64_t> launcher_rank() {
  return first_number_in({"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK", "SLURM_PROCID"});
}

// SLURM_NTASKS would not do: a batch script has it, whatever it then starts.
std::int64_t launcher_size() {
  return first_number_in({"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"}).value_or(1);
}

// A lone process needs neither Open MPI's daemon nor its networks, which take most of its start-up.
void spare_a_lone_process_the_network() {
  if (launcher_rank()) return;
  ::setenv("OMPI_MCA_ess_singleton_isolated", "1", 0);
  ::setenv("OMPI_MCA_pml", "ob1", 0);
  ::setenv("OMPI_MCA_btl", "self", 0);
}

// The watchdog is a thread, which MPI_THREAD_SINGLE rules out, though it never calls MPI. But Open
// MPI 4 takes its locks at any higher level, and small messages would show them.
#if defined(OMPI_MAJOR_VERSION) && OMPI_MAJOR_VERSION < 5
constexpr auto level_without_locks = boost::mpi::threading::single;
#else
constexpr auto level_without_locks = boost::mpi::threading::funneled;
#endif

void check_ranks_are_one_job(const Communicator& world) {
  if (world.size() > 1 || launcher_size() <= 1) return;
  throw input_error(
      "the launcher started {} processes but MPI sees only one, so each would run alone. Use the "
      "mpirun of the MPI that shakedown was built with ({}), or srun --mpi=pmix",
      launcher_size(), mpi_library_version());
}

}  // namespace

ExitStatus run_as_job(const std::function<ExitStatus(Communicator&)>& body, bool has_threads) {
  spare_a_lone_process_the_network();
  const auto level = has_threads ? boost::mpi::threading::serialized : level_without_locks;
  const boost::mpi::environment environment(level, false);
  if (has_threads && boost::mpi::environment::thread_level() < level) {
    throw run_error("this MPI lacks MPI_THREAD_SERIALIZED, which overlapping needs");
  }
  Communicator world = Communicator::world();
  check_ranks_are_one_job(world);
  std::ignore = Communicator::place();  // asks MPI now, so that other threads need not
  ExitStatus status = ExitStatus::passed;
  try {
    status = body(world);
  } catch (const AgreedError& error) {
    if (world.is_root()) print_message(error.what());
    status = error.status();
  } catch (const std::exception& exception) {
    if (world.size() == 1) throw;
    abort_job(as_error(exception));
  }
  // A launcher kills the other ranks when one exits with an error, so rank 0 finishes first.
  std::fflush(stdout);
  world.barrier();
  return status;
}

void abort_job(const Error& error) {
  print_message(fmt::format("{}: {}", Communicator::place(), error.what()));
  boost::mpi::environment::abort(static_cast<int>(error.status()));
  std::abort();
}

ExitStatus report_once(const Error& error) {
  if (is_first_process()) {
    print_message(error.what());
  } else {
    // The first to exit with an error has the launcher kill the rest, the speaker included.
    std::this_thread::sleep_for(std::chrono::seconds(2));
  }
  return error.status();
}

bool has_launcher() {
  return first_number_in({"OMPI_COMM_WORLD_SIZE", "PMI_SIZE"}) || launcher_size() > 1;
}

bool is_first_process() { return launcher_rank().value_or(0) == 0; }

std::string mpi_thread_level() {
  namespace threading = boost::mpi::threading;
  const threading::level level = boost::mpi::environment::thread_level();
  if (level == threading::single) return "single";
  if (level == threading::funneled) return "funneled";
  return level == threading::serialized ? "serialized" : "multiple";
}

std::string mpi_library_version() {
  std::array<char, MPI_MAX_LIBRARY_VERSION_STRING> text{};
  int length = 0;
  MPI_Get_library_version(text.data(), &length);
  const std::string_view version(text.data());
  return std::string(version.substr(0, version.find_first_of(",\n")));
}

}  // namespace shakedown
