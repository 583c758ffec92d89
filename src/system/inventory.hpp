// Facts about the machine and the job that are stored with the results.
#pragma once

#include <filesystem>
#include <string>

#include "base/value.hpp"

namespace shakedown {

std::string host_name();
std::string cpu_model();
std::string kernel_release();

struct Mount {
  std::string type;  // "ext4", "lustre"
  std::string source;
  std::string options;  // without names of users, keys and the client's own address

  // "local", or as much as the mount shows: "nfs4 4.1 over rdma".
  [[nodiscard]] std::string protocol() const;
};

// The one that holds `path`.
Mount mount_of(const std::filesystem::path& path);

// The scheduler's name for this job, or nothing.
std::string job_id();

// The environment variables that bear on speed. Any other could hold a secret.
Attributes stored_environment();

}  // namespace shakedown
