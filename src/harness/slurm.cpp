#include "harness/slurm.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <fstream>
#include <sstream>
#include <thread>

#include "base/error.hpp"
#include "base/output_file.hpp"
#include "base/stopwatch.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "system/child_process.hpp"
#include "system/interruption.hpp"

namespace shakedown {
namespace {

namespace fs = std::filesystem;

std::vector<std::string> shape_of(const SweepPoint& point) {
  std::vector<std::string> words{fmt::format("--nodes={}", point.nodes),
                                 fmt::format("--ntasks={}", point.nodes * point.ranks),
                                 fmt::format("--ntasks-per-node={}", point.ranks)};
  // Not for each task: ranks that cannot see each other's GPUs lose NVLink.
  if (point.has_gpus) words.push_back(fmt::format("--gpus-per-node={}", point.ranks));
  return words;
}

struct JobState {
  std::string name;
  int exit_code = 0;  // 0 after a signal too
  std::string reason;

  [[nodiscard]] bool was_stopped() const {
    return name == "CANCELLED" || name == "TIMEOUT" || name == "PREEMPTED" || name == "DEADLINE";
  }
  [[nodiscard]] bool is_over() const {
    constexpr std::array ends{"COMPLETED", "FAILED", "NODE_FAIL", "OUT_OF_MEMORY", "BOOT_FAIL"};
    return was_stopped() || std::ranges::count(ends, name) > 0;
  }
  [[nodiscard]] int exit_status() const {
    if (was_stopped()) return static_cast<int>(ExitStatus::interrupted);
    if (name == "COMPLETED") return 0;
    return name == "FAILED" && exit_code != 0 ? exit_code : static_cast<int>(ExitStatus::failure);
  }
};

// Warnings come before it.
std::string last_line_of(const ChildOutput& answer) {
  const std::string_view text = trim(answer.text);
  return std::string(text.substr(text.rfind('\n') + 1));
}

// Runs squeue or scancel, without the user's defaults for them: those can hide the job.
ChildOutput ask(const std::string& cluster, const std::vector<std::string>& words) {
  std::vector<std::string> command{"env"};
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view setting(*entry);
    if (setting.starts_with("SQUEUE_") || setting.starts_with("SCANCEL_"))
      command.insert(command.end(), {"-u", std::string(setting.substr(0, setting.find('=')))});
  }
  std::ranges::copy(words, std::back_inserter(command));
  // Each cluster numbers its own jobs.
  if (!cluster.empty()) command.push_back("--clusters=" + cluster);
  return output_of_child(command);
}

// Slurm 22.05 prints a wait status. Later ones print CODE:SIGNAL, or nothing if there is none.
int read_exit_code(std::istream& fields) {
  int number = 0;
  if (std::isdigit((fields >> std::ws).peek()) == 0 || !(fields >> number)) return 0;
  if (fields.peek() != ':') return WIFEXITED(number) ? WEXITSTATUS(number) : 0;
  int signal = 0;
  fields.ignore() >> signal;
  return number;
}

// Nothing if the controller does not answer.
std::optional<JobState> state_of(const std::string& cluster, const std::string& job) {
  const ChildOutput answer = ask(cluster, {"squeue", "--noheader", "--states=all", "--jobs=" + job,
                                           "--Format=state,exit_code,reason:60"});
  JobState state;
  std::istringstream fields(last_line_of(answer));
  if (answer.status != 0 || !(fields >> state.name)) return std::nullopt;
  state.exit_code = read_exit_code(fields);
  std::getline(fields, state.reason);
  return state;
}

// A busy controller should not be asked often, but a signal must not wait.
void pause_after(const Stopwatch& waited) {
  const double seconds = std::clamp(waited.seconds() / 10, 0.2, 20.0);
  const bool was_interrupted = interruption_requested();
  for (const Stopwatch pause; pause.seconds() < (was_interrupted ? 0.5 : seconds) &&
                              interruption_requested() == was_interrupted;) {
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
  }
}

void relay_log(const fs::path& log, std::streamoff& relayed) {
  if (relayed == 0) look_again_in(folder_of(log));
  std::ifstream file(log);
  file.seekg(relayed);
  const std::string text(std::istreambuf_iterator<char>(file), {});
  relayed += std::ssize(text);
  std::fputs(text.c_str(), stderr);
}

}  // namespace

// NFS remembers for up to a minute that a name was absent, unless its folder is opened.
void look_again_in(const fs::path& folder) {
  std::error_code ignored;
  const fs::directory_iterator opened(fs::canonical(folder, ignored), ignored);
}

int allocated_nodes() {
  return static_cast<int>(
      parse_count(environment_variable("SLURM_JOB_NUM_NODES").value_or("")).value_or(0));
}

// Ranks share out the smallest node's CPUs, which only the job knows, from a list like 72(x2),36.
std::string step_command(const SweepPoint& point, const std::vector<std::string>& program) {
  return fmt::format(
      "fewest=$(echo \"$SLURM_JOB_CPUS_PER_NODE\" | tr , '\\n' | sort -n | head -n 1); "
      "exec srun --mpi=\"${{SLURM_MPI_TYPE:-pmix}}\" --kill-on-bad-exit=1 --export=ALL {} "
      "--cpus-per-task=$((${{fewest%%[!0-9]*}} / {})) {} >/dev/null",
      shell_line(shape_of(point)), point.ranks, shell_line(program));
}

// The shell opens the log, since Slurm would expand a % or a backslash in its path.
std::vector<std::string> batch_command(const SweepPoint& point, const std::string& step,
                                       const fs::path& log,
                                       const std::vector<std::string>& options) {
  std::vector<std::string> words{"sbatch",
                                 "--exclusive",
                                 "--mem=0",
                                 "--signal=USR1@120",
                                 "--job-name=shakedown-point",
                                 "--dependency=singleton"};
  std::ranges::copy(options, std::back_inserter(words));
  std::ranges::copy(shape_of(point), std::back_inserter(words));
  words.insert(words.end(),
               {"--parsable", "--output=/dev/null",
                fmt::format("--wrap=exec >>{} 2>&1; {}", shell_word(log.string()), step)});
  return words;
}

void check_batch_command(std::vector<std::string> command) {
  command.insert(command.begin() + 1, "--test-only");
  const ChildOutput answer = output_of_child(command);
  if (answer.status != 0)
    throw input_error("Slurm refuses a point of the sweep: {}",
                      join(split(trim(answer.text), '\n'), "; "));
}

int run_batch_command(const std::vector<std::string>& command, const fs::path& log) {
  const ChildOutput answer = output_of_child(command);
  const std::vector<std::string> names = split(last_line_of(answer), ';');  // JOB or JOB;CLUSTER
  if (answer.status != 0 || names.empty() || !parse_count(names[0]))
    throw run_error("sbatch failed: {}", trim(answer.text));
  const std::string& job = names[0];
  const std::string cluster = names.size() > 1 ? names[1] : "";

  constexpr double longest_silence = 600;
  std::streamoff relayed = 0;
  std::string said;
  bool is_cancelled = false;
  Stopwatch silence;
  for (const Stopwatch waited;; pause_after(waited)) {
    // The ranks get SIGTERM, and save before they are killed.
    if (interruption_requested() && !is_cancelled)
      is_cancelled = ask(cluster, {"scancel", job}).status == 0;
    const std::optional<JobState> state = state_of(cluster, job);
    relay_log(log, relayed);
    if (!state) {
      if (silence.seconds() < longest_silence && !interruption_requested()) continue;
      throw run_error("squeue does not answer about job {}; --resume continues the sweep", job);
    }
    silence = {};
    if (state->is_over()) {
      if (state->name != "COMPLETED") {
        fmt::print(
            stderr, "  job {} ended as {}{}\n", job, state->name,
            relayed > 0 || state->was_stopped() ? "" : "; do its nodes share the output's folder?");
      }
      fs::remove(log);
      return state->exit_status();
    }
    const std::string reason(trim(state->reason));
    if (state->name == "PENDING" && reason != "None" && std::exchange(said, reason) != reason)
      fmt::print(stderr, "  job {} is pending: {}\n", job, printable(reason));
  }
}

}  // namespace shakedown
