// A data set in DLIO's layout, FOLDER/train/PREFIX_I_of_N.FORMAT. Names and sizes are computed, so
// it takes no memory however many files there are.
#pragma once

#include "benchmarks/storage/formats.hpp"
#include "harness/benchmark.hpp"

namespace shakedown::storage {

struct DataSet {
  std::filesystem::path folder;
  std::string format;
  std::string prefix;
  std::int64_t all_files = 0;  // the N of their names
  std::int64_t files = 0;      // the first so many are used
  std::int64_t subfolders = 0;
  std::int64_t samples_per_file = 1;
  double record_bytes = 0;
  double record_stdev = 0;
  bool is_ours = true;
  bool is_complete = false;

  // Below train/.
  [[nodiscard]] std::string name_of(std::int64_t file) const;
  [[nodiscard]] std::string subfolder_name(std::int64_t subfolder) const;
  [[nodiscard]] std::string path_of(std::int64_t file) const {
    return folder.string() + "/train/" + name_of(file);
  }
  // What we write in it.
  [[nodiscard]] Contents contents_of(std::int64_t file) const;
  [[nodiscard]] double bytes_of(std::int64_t file_count) const {
    return static_cast<double>(file_count) * static_cast<double>(samples_per_file) * record_bytes;
  }
  // All that its files depend on.
  [[nodiscard]] std::string identity() const;

  // It marks the folder as ours, and says whether all its files have been written.
  [[nodiscard]] std::filesystem::path manifest_path() const {
    return folder / "shakedown-data.txt";
  }
  void write_manifest(bool complete) const;
};

// The count that was given; otherwise one for each rank that is not a feeder, or one for a search.
std::int64_t least_accelerators(const Settings& settings, Team team);

// The memory that the data has to be five times: the server's cache if that was stated.
double caching_bytes(const Settings& settings, Team team);

// The data set that the case will read: one that is there, or the one to generate.
DataSet find_data_set(const Settings& settings, Team team);
DataSet agree_on_data_set(Communicator& ranks, const Settings& settings, Team team);

// Of an epoch. Throws if there is too little data for one, or for the rules.
std::int64_t checked_steps(const Settings& settings, const DataSet& data,
                           std::int64_t accelerators);

}  // namespace shakedown::storage
