#!/usr/bin/env bash
# Installs what is missing, builds, and runs the quick suite.
#   ./run.sh --label mine        flags go to that run
#   ./run.sh list gbdt           a command replaces it
set -euo pipefail
# shellcheck source=scripts/setup.sh
source "$(dirname "$0")/scripts/setup.sh"

# shellcheck disable=SC2119 # it needs nothing beyond the build's own packages
require_packages
build shakedown

case ${1-} in
  -h | --help | --version) ;;
  "" | -*) set -- run quick "$@" ;;
esac
exec "$root/build/shakedown" "$@"
