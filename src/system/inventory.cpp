#include "system/inventory.hpp"

#include <fmt/format.h>
#include <mntent.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <memory>

#include "base/text.hpp"
#include "system/kernel_files.hpp"

namespace shakedown {
namespace {

utsname system_names() {
  utsname names{};
  ::uname(&names);
  return names;
}

bool is_stored(std::string_view name) {
  constexpr std::array prefixes{"OMP_",
                                "GOMP_",
                                "NCCL_",
                                "CUBLAS",
                                "NVIDIA_TF32_OVERRIDE",
                                "CUDA_MODULE_LOADING",
                                "CUDA_LAUNCH_BLOCKING",
                                "UCX_",
                                "FI_",
                                "OMPI_MCA_btl",
                                "OMPI_MCA_coll",
                                "OMPI_MCA_pml",
                                "OMPI_MCA_mtl",
                                "OMPI_MCA_osc",
                                "OMPI_MCA_mpi_",
                                "OMPI_MCA_hwloc_",
                                "OMPI_MCA_rmaps",
                                "MPICH_",
                                "I_MPI_",
                                "CUDA_VISIBLE_DEVICES",
                                "CUDA_DEVICE_",
                                "SLURM_JOB_ID",
                                "SLURM_JOB_NAME",
                                "SLURM_JOB_NODELIST",
                                "SLURM_JOB_NUM_",
                                "SLURM_JOB_PART",
                                "SLURM_STEP_ID",
                                "SLURM_CLUSTER_NAME",
                                "SLURM_NTASKS",
                                "SLURM_CPUS_",
                                "SLURM_GPUS",
                                "SLURM_ARRAY_",
                                "SLURM_RESTART_COUNT"};
  constexpr std::array secret_words{"TOKEN", "SECRET", "PASSW", "KEY", "AUTH", "CREDENTIAL"};
  const auto begins = [&](const char* prefix) { return name.starts_with(prefix); };
  const auto holds = [&](const char* word) { return name.find(word) != std::string_view::npos; };
  return std::ranges::any_of(prefixes, begins) && std::ranges::none_of(secret_words, holds);
}

// NCCL and Open MPI also take settings from files. The first value found is the one that holds.
void add_settings_files(Attributes& stored) {
  const std::string home = environment_variable("HOME").value_or("");
  const std::array<std::pair<std::string, std::string>, 4> files{
      {{environment_variable("NCCL_CONF_FILE").value_or(home + "/.nccl.conf"), ""},
       {"/etc/nccl.conf", ""},
       {home + "/.openmpi/mca-params.conf", "OMPI_MCA_"},
       {"/etc/openmpi/openmpi-mca-params.conf", "OMPI_MCA_"}}};
  for (const auto& [path, prefix] : files) {
    for (const std::string& line : split(read_kernel_file(path), '\n')) {
      const std::size_t equals = line.find('=');
      const std::string name = prefix + std::string(trim(line.substr(0, equals)));
      if (equals != std::string::npos && is_stored(name))
        stored.emplace(name, std::string(trim(line.substr(equals + 1))));
    }
  }
}

}  // namespace

std::string host_name() { return system_names().nodename; }

std::string kernel_release() { return system_names().release; }

std::string cpu_model() {
  constexpr const char* info = "/proc/cpuinfo";
  if (auto name = kernel_field(info, "model name")) return *name;
  // Arm gives numbers only.
  return fmt::format("{} implementer {} part {}", system_names().machine,
                     kernel_field(info, "CPU implementer").value_or("unknown"),
                     kernel_field(info, "CPU part").value_or("unknown"));
}

Mount mount_of(const std::filesystem::path& path) {
  std::error_code ignored;
  const std::string target =
      (std::filesystem::weakly_canonical(std::filesystem::absolute(path), ignored) / "").string();
  const std::unique_ptr<FILE, int (*)(FILE*)> mounts(::setmntent("/proc/self/mounts", "r"),
                                                     ::endmntent);
  Mount found;
  std::size_t longest = 0;
  while (const mntent* mount = mounts ? ::getmntent(mounts.get()) : nullptr) {
    const std::string folder = (std::filesystem::path(mount->mnt_dir) / "").string();
    if (target.starts_with(folder) && folder.size() >= longest) {
      longest = folder.size();
      found = {mount->mnt_type, mount->mnt_fsname, mount->mnt_opts};
    }
  }
  std::vector<std::string> options = split(found.options, ',');
  std::erase_if(options, [](const std::string& option) {
    constexpr std::array left_out{"user=",  "username=", "name=", "pass",
                                  "secret", "key",       "cred",  "clientaddr="};
    return std::ranges::any_of(left_out,
                               [&](const char* start) { return option.starts_with(start); });
  });
  found.options = join(options, ",");
  return found;
}

std::string Mount::protocol() const {
  if (source.starts_with("/dev/") || type == "tmpfs" || type == "ramfs") return "local";
  std::string text = type;
  for (const std::string& option : split(options, ',')) {
    if (option.starts_with("vers=")) text += ' ' + option.substr(5);
    if (option.starts_with("proto=")) text += " over " + option.substr(6);
  }
  if (const std::size_t at = source.rfind('@'); type == "lustre" && at != std::string::npos) {
    text += " over " + source.substr(at + 1, source.find(':', at) - at - 1);
  }
  return text;
}

std::string job_id() {
  for (const char* name : {"SLURM_JOB_ID", "PBS_JOBID", "LSB_JOBID"}) {
    if (auto id = environment_variable(name)) return *id;
  }
  return {};
}

Attributes stored_environment() {
  Attributes stored;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text(*entry);
    const std::size_t equals = text.find('=');
    if (equals != std::string_view::npos && is_stored(text.substr(0, equals))) {
      stored.emplace(text.substr(0, equals), std::string(text.substr(equals + 1)));
    }
  }
  add_settings_files(stored);
  return stored;
}

}  // namespace shakedown
