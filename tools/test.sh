#!/usr/bin/env bash
# Installs what is missing, builds everything, and runs the tests. Arguments go to ctest.
set -euo pipefail
# shellcheck source=tools/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/setup.sh"
cd "$root"

install_missing "${program_needs[@]}" "${test_needs[@]}"
# Google's message definitions, against which exported job specs are parsed.
[[ -d tests/node/node_modules ]] || quietly npm ci --prefix tests/node --ignore-scripts --no-audit
[[ -d node_modules ]] || quietly npm ci --ignore-scripts --no-audit
configure release -DREHEARSE_TESTS=ON -DREHEARSE_WERROR="${CI:-OFF}"
cmake --build --preset release --parallel "$(getconf _NPROCESSORS_ONLN)"
ctest --preset release --parallel "$(getconf _NPROCESSORS_ONLN)" "$@"
