// The command line as parsed, and one function for each command.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "harness/cases.hpp"

namespace shakedown {

// What run, plan and generate have in common.
struct CaseRequest {
  std::string target;
  std::vector<Assignment> overrides;
  std::string output;
  bool force = false;
  bool resume = false;  // the output, if it exists
  std::string simd = "auto";
  std::string label;
  std::string format = "text";
  double timeout_seconds = 300;
  std::string command_line;
};

// Another machine, described to `plan`.
struct TargetMachine {
  std::optional<std::int64_t> nodes;
  std::optional<std::int64_t> ranks;
  std::optional<std::int64_t> node_memory_bytes;
  std::optional<std::int64_t> gpu_memory_bytes;
};

struct SweepRequest {
  std::string launcher = "local";
  // With commas, as the request's simd and threads may have too.
  std::optional<std::string> nodes;
  std::optional<std::string> ranks;  // of a node
  std::optional<std::string> gpus;   // of a node
  std::vector<std::string> sbatch_options;
  bool dry_run = false;
};

struct ReportRequest {
  std::vector<std::string> files;
  std::string format;  // empty to go by the output's extension
  std::string prices;
  std::string output;
  bool force = false;
};

struct CompareRequest {
  std::vector<std::string> files;
  double tolerance = 0.05;
};

ExitStatus run_command(const CaseRequest& request);
ExitStatus plan_command(const CaseRequest& request, const TargetMachine& target);
ExitStatus sweep_command(CaseRequest request, const SweepRequest& sweep);
ExitStatus generate_command(const CaseRequest& request);
ExitStatus list_command(const std::string& name);
ExitStatus report_command(const ReportRequest& request);
ExitStatus compare_command(const CompareRequest& request);

ExitStatus dispatch(const std::vector<std::string>& arguments);

// To standard output. Throws if it cannot be written, as on a full disk.
void print_output(const std::string& text);

}  // namespace shakedown
