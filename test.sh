#!/usr/bin/env bash
# Installs what is missing, builds, and runs all tests. Arguments go to ctest.
# Tests on public data run if SHAKEDOWN_TEST_DATA names its folder (docs/development.md).
set -euo pipefail
# shellcheck source=scripts/setup.sh
source "$(dirname "$0")/scripts/setup.sh"

require_packages "${test_packages[@]}"
require_slurm
require_python
build all -DSHAKEDOWN_TESTS=ON ${SHAKEDOWN_WERROR:+"-DSHAKEDOWN_WERROR=$SHAKEDOWN_WERROR"}
ctest --test-dir "$root/build" --verbose --no-tests=error "$@"
