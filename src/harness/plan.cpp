#include "harness/plan.hpp"

#include <sys/stat.h>

#include <cmath>

#include "base/output_file.hpp"
#include "base/units.hpp"
#include "harness/samples.hpp"

namespace shakedown {
namespace {

namespace fs = std::filesystem;

// Stacks, code and MPI buffers that are first touched while a case runs.
constexpr double working_bytes = 5 << 20;

Footprint footprint_of(const Benchmark& benchmark, const Settings& settings,
                       const Capacity& capacity) {
  const auto threads = settings.has("threads") ? settings.count("threads") : capacity.threads;
  Footprint footprint = benchmark.footprint(settings, capacity.team(static_cast<int>(threads)));
  footprint.memory_bytes += capacity.idle_bytes + working_bytes;
  return footprint;
}

// The share that it takes of the memory in which it is tightest.
double fullness(const Footprint& footprint, const Capacity& capacity) {
  const double on_host = footprint.memory_bytes / capacity.memory_bytes;
  return footprint.device_bytes > 0
             ? std::max(on_host, footprint.device_bytes / capacity.device_bytes)
             : on_host;
}

// The largest value of the size parameter that fits, cut to two digits; 0 if none does.
std::int64_t size_that_fits(const Case& one, const Capacity& capacity) {
  const std::string& name = one.benchmark->size_parameter;
  Settings settings = one.settings;
  std::int64_t fits = 0;
  for (std::int64_t fails = settings.count(name); fails - fits > 1;) {
    const std::int64_t middle = fits + (fails - fits) / 2;
    settings.values[name] = middle;
    // The room leaves a little for what the machine's other programs take in the meantime.
    (fullness(footprint_of(*one.benchmark, settings, capacity), capacity) <= 0.98 ? fits : fails) =
        middle;
  }
  std::int64_t step = 1;
  while (fits / step >= 100) step *= 10;
  return fits / step * step;
}

std::string remedy_for(const Case& one, const Capacity& capacity) {
  const std::string& name = one.benchmark->size_parameter;
  if (const std::int64_t size = one.settings.has(name) ? size_that_fits(one, capacity) : 0) {
    const Parameter* parameter = one.benchmark->find_parameter(name);
    if (static_cast<double>(size) >= parameter->least)
      return fmt::format("{} {} would fit", flag_of(name), parameter->text_of(size));
  }
  for (int times = 2; times <= 1024 && !one.settings.given.contains("instances"); times *= 2) {
    Capacity larger = capacity;
    larger.ranks *= times;
    larger.nodes *= times;
    if (fullness(footprint_of(*one.benchmark, one.settings, larger), capacity) <= 1) {
      return fmt::format("it would fit on {} such nodes", capacity.nodes * times);
    }
  }
  return "use fewer ranks on a node, or a smaller case";
}

fs::path nearest_existing(const fs::path& path) {
  fs::path existing = fs::absolute(path);
  std::error_code unknown;
  while (!fs::exists(existing, unknown) && existing.has_relative_path())
    existing = existing.parent_path();
  return existing;
}

// Folders on one file system share its room. The one that needs most is named.
std::string first_shortage(const std::map<fs::path, double>& bytes_by_folder) {
  struct Need {
    fs::path folder;
    double bytes = 0;
  };
  std::map<dev_t, Need> needs;
  for (const auto& [folder, bytes] : bytes_by_folder) {
    struct stat about{};
    ::stat(nearest_existing(folder).c_str(), &about);
    Need& need = needs[about.st_dev];
    if (need.folder.empty() || bytes > bytes_by_folder.at(need.folder)) need.folder = folder;
    need.bytes += bytes;
  }
  for (const auto& [device, need] : needs) {
    if (std::string shortage = disk_shortage(need.folder, need.bytes); !shortage.empty())
      return shortage;
  }
  return {};
}

}  // namespace

void Plan::require_fit() const {
  for (const CasePlan& one : cases) {
    if (!one.refusal.empty()) throw input_error("{}", one.refusal);
  }
  if (!disk_refusal.empty()) throw input_error("{}", disk_refusal);
}

Plan make_plan(const std::vector<Case>& cases, const Capacity& capacity,
               const fs::path& results_file) {
  Plan plan;
  std::map<fs::path, double> bytes_by_folder;
  std::map<std::pair<fs::path, std::string>, double> data_bytes;
  for (const Case& one : cases) {
    CasePlan planned{footprint_of(*one.benchmark, one.settings, capacity), ""};
    if (const Footprint& needs = planned.footprint; fullness(needs, capacity) > 1) {
      const bool on_gpu = needs.device_bytes > capacity.device_bytes;
      planned.refusal = fmt::format(
          "case {} ({}) needs {} of {}memory for each rank, which has {}; {}", one.index,
          one.title(), format_bytes(on_gpu ? needs.device_bytes : needs.memory_bytes),
          on_gpu ? "GPU " : "",
          format_bytes(on_gpu ? capacity.device_bytes : capacity.memory_bytes),
          remedy_for(one, capacity));
    }
    if (planned.refusal.empty() && !planned.footprint.limit.empty()) {
      planned.refusal =
          fmt::format("case {} ({}) {}", one.index, one.title(), planned.footprint.limit);
    }
    for (const fs::path& path : one.paths(Parameter::Kind::output_path)) {
      bytes_by_folder[folder_of(path)] += planned.footprint.disk_bytes;
    }
    if (const Footprint::Data& data = planned.footprint.data; data.bytes > 0) {
      double& counted = data_bytes[{data.folder, data.name}];
      bytes_by_folder[data.folder] += std::max(data.bytes - counted, 0.0);
      counted = std::max(counted, data.bytes);
    }
    plan.results_bytes +=
        stored_case_bytes(planned.footprint.steps, capacity.ranks * one.settings.count("repeats"));
    plan.cases.push_back(std::move(planned));
  }
  plan.results_bytes += 40e3 + 400.0 * capacity.ranks;
  // The new file and the one that it replaces exist together for a moment.
  bytes_by_folder[folder_of(results_file)] += 2 * plan.results_bytes;
  plan.disk_refusal = first_shortage(bytes_by_folder);
  return plan;
}

std::string disk_shortage(const fs::path& path, double bytes) {
  std::error_code unknown;
  const fs::space_info space = fs::space(nearest_existing(path), unknown);
  const auto free = static_cast<double>(space.available);
  // Some file systems do not say, and give a size of 0.
  if (unknown || space.capacity == 0 || bytes <= free) return {};
  return fmt::format("{} needs up to {} of disk and has {} free, enough for {:.0f}% of it",
                     path.string(), format_bytes(bytes), format_bytes(free),
                     std::floor(100 * free / bytes));
}

}  // namespace shakedown
