// Facts about the machine and the job that are stored with the results.
#pragma once

#include <filesystem>
#include <string>

#include "base/value.hpp"

namespace shakedown {

std::string host_name();
std::string cpu_model();
std::string kernel_release();

// The type of the file system that holds `path`: "ext4", "lustre".
std::string file_system_of(const std::filesystem::path& path);

// The scheduler's name for this job, or nothing.
std::string job_id();

// The environment variables that bear on speed. Any other could hold a secret.
Attributes stored_environment();

}  // namespace shakedown
