# shellcheck shell=bash
# Sourced by run.sh, test.sh and .ci/run: finds or installs what the build needs, and builds.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

build_packages=(
  g++ cmake ninja-build libopenmpi-dev openmpi-bin libboost-mpi-dev libboost-serialization-dev
  libhdf5-dev libhwy-dev libhwloc-dev libcli11-dev libtomlplusplus-dev libfmt-dev libfast-float-dev
  nlohmann-json3-dev zlib1g-dev libdnnl-dev libopenblas-openmp-dev liburing-dev libisal-dev
)
# shellcheck disable=SC2034 # for the scripts that source this
test_packages=(
  libgtest-dev libgmock-dev libboost-context-dev iproute2 dict-gcide python3-venv
  chromium-headless-shell fonts-liberation
)

say() { echo "setup: $*" >&2; }

missing_packages() {
  local package
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
      echo "$package"
  done
}

# Fails if there is no apt, or no way to be root.
install_with_apt() {
  local as_root=()
  command -v apt-get >/dev/null || return 1
  if ((EUID != 0)); then
    command -v sudo >/dev/null || return 1
    say "installing $* needs root, so sudo may ask for your password"
    sudo -n true 2>/dev/null || { [[ -t 0 ]] && sudo -v; } || return 1
    as_root=(sudo)
  fi
  say "installing with apt: $*"
  "${as_root[@]}" apt-get update -qq >&2 || say "apt's lists could not all be updated"
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "$@" >/dev/null
}

# Makes .conda/ from environment.yml unless it is up to date, and activates it.
use_conda_environment() {
  local prefix=$root/.conda tool script
  if ! cmp -s "$root/environment.yml" "$prefix/environment.yml"; then
    tool=$(command -v micromamba mamba conda | head -n 1)
    [[ -n $tool ]] || return 1
    say "installing environment.yml into $prefix with $tool"
    rm -rf "$prefix"
    "$tool" env create -q -y -p "$prefix" -f "$root/environment.yml" >&2 || return 1
    cp "$root/environment.yml" "$prefix/"
  fi
  export CONDA_PREFIX=$prefix CMAKE_PREFIX_PATH=$prefix PATH=$prefix/bin:$PATH
  # The packages' activation scripts name the compilers, and are not written for strict shells.
  set +eu
  for script in "$prefix"/etc/conda/activate.d/*.sh; do
    # shellcheck source=/dev/null
    source "$script" >/dev/null
  done
  set -eu
}

# require_packages [DEBIAN_PACKAGE]...: those of the build, and any others.
require_packages() {
  local missing
  if [[ -f $root/.conda/environment.yml ]]; then
    use_conda_environment && return
  fi
  mapfile -t missing < <(missing_packages "${build_packages[@]}" "$@")
  ((${#missing[@]} == 0)) && return
  install_with_apt "${missing[@]}" && return
  use_conda_environment && return
  say "cannot install what is missing. Either ask for these Debian packages:"
  say "  ${missing[*]}"
  say "or put micromamba or conda on the PATH, or load your site's modules and use cmake directly"
  exit 2
}

# Slurm's daemons, which the tests start in private. A site's own Slurm is never replaced, and the
# services that come with the packages are not left running.
require_slurm() {
  local missing service
  if ((EUID != 0)) || command -v sbatch >/dev/null; then return; fi
  mapfile -t missing < <(missing_packages munge slurmctld slurmd slurm-client)
  install_with_apt "${missing[@]}" || say "Slurm cannot be installed, so its tests will skip"
  [[ -d /run/systemd/system ]] || return 0
  for service in "${missing[@]}"; do
    [[ $service == slurm-client ]] || systemctl --quiet disable --now "$service" || true
  done
}

# A virtual environment in .venv/ with the packages of tests/requirements.txt, first on the PATH.
require_python() {
  local venv=$root/.venv requirements=$root/tests/requirements.txt
  if ! cmp -s "$requirements" "$venv/requirements.txt"; then
    say "installing tests/requirements.txt into $venv"
    python3 -m venv "$venv"
    "$venv/bin/pip" install -q -r "$requirements" >&2
    cp "$requirements" "$venv/"
  fi
  export PATH=$venv/bin:$PATH
}

# build TARGET [CMAKE_OPTION]...
build() {
  local target=$1 log
  shift
  if [[ ! -f $root/build/CMakeCache.txt ]]; then
    set -- -G Ninja "$@"
    say "building; the first time takes a few minutes"
  fi
  log=$(cmake -S "$root" -B "$root/build" "$@" 2>&1) || {
    echo "$log" >&2
    exit 3
  }
  cmake --build "$root/build" --target "$target" --parallel "$(nproc)" >&2
}
