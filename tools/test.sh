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
# The package is built for the python3 on the path. Debian's runs its tests, unless that one can.
python=$(python3 -c 'import sys; print(sys.executable)')
tester=${REHEARSE_PYTORCH:+$REHEARSE_PYTORCH/bin/python}
[[ -n $tester ]] || tester=$("$python" -c 'import pytest' 2>/dev/null && echo "$python" || echo /usr/bin/python3)
version() { "$1" -c 'import sys; print(sys.version_info[:2])'; }
[[ $(version "$python") == "$(version "$tester")" ]] || python=$tester
configure release -DREHEARSE_TESTS=ON -DREHEARSE_WERROR="${CI:-OFF}" \
  -DREHEARSE_PYTHON=ON -DPython_EXECUTABLE="$python" -DREHEARSE_PYTEST="$tester"
cmake --build --preset release --parallel "$(getconf _NPROCESSORS_ONLN)"
ctest --preset release --parallel "$(getconf _NPROCESSORS_ONLN)" "$@"
