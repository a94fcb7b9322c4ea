#!/usr/bin/env bash
# Installs what is missing, builds build/rehearse, and runs it with the given arguments.
set -euo pipefail
# shellcheck source=tools/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/setup.sh"

install_missing "${program_needs[@]}"
[[ -f $root/build/build.ninja ]] || configure release -DREHEARSE_TESTS=OFF
# All that `cmake --install build` needs.
installed=(rehearse rehearse_library rehearse_manual --parallel "$(getconf _NPROCESSORS_ONLN)")
if [[ -x $root/build/rehearse ]]; then
  quietly cmake --build "$root/build" --target "${installed[@]}"
else
  echo "Building build/rehearse, which takes about two minutes the first time." >&2
  cmake --build "$root/build" --target "${installed[@]}" >&2 </dev/null
fi
exec "$root/build/rehearse" "$@"
