// What the benchmarks of storage share: where their data goes, and what is stored about that place.
#pragma once

#include "harness/benchmark.hpp"

namespace shakedown {

// --data-dir, --io and --storage-description.
std::vector<Parameter> storage_parameters(std::vector<std::string> io_modes);

// On more than one node there is no default, so that nobody measures a home directory by accident.
std::filesystem::path data_folder(const Settings& settings, int nodes);

// Threads that keep blocking writes or reads in flight while others prepare theirs.
int blocking_io_threads(int threads);

// Collective. `clients` are the nodes that read or write; `is_client` says whether this rank does.
void describe_storage(Context& context, const std::filesystem::path& folder, bool is_client,
                      Outcome& outcome);

// Measures how much of what is read comes from the clients' own memory.
class CacheMeter {
 public:
  void start();
  void stop(std::int64_t bytes_read);
  // Collective. Nothing if the file system does not say what it fetches.
  [[nodiscard]] std::optional<double> cached_fraction(Communicator& world,
                                                      const std::filesystem::path& folder) const;
  // Adds that as a figure and a flag, or says that it is unknown.
  void add_to(Outcome& outcome, Communicator& world, const std::filesystem::path& folder) const;

 private:
  std::optional<std::int64_t> before_;
  bool has_counter_ = true;
  std::int64_t fetched_ = 0;
  std::int64_t read_ = 0;
};

}  // namespace shakedown
