#!/usr/bin/env bash
# Fuzzes each reader for so many seconds [60]: run.sh [SECONDS [READER...]]. An input that breaks
# one is left in that reader's folder here, where the tests read it from then on.
set -euo pipefail
# shellcheck source=tools/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/../../tools/setup.sh"
cd "$root"
seconds=${1:-60}
readers=("${@:2}")
((${#readers[@]} > 0)) || readers=(quantity scenario config spec runs import log lesson family prices trace)

install_missing "${program_needs[@]}" "${test_needs[@]}" clang:clang++ libclang-rt-dev:clang++
configure fuzz
cmake --build build-fuzz --target fuzzer
for reader in "${readers[@]}"; do
  mkdir -p "build-fuzz/corpus/$reader"
  REHEARSE_READER=$reader build-fuzz/tests/fuzzer -max_total_time="$seconds" -timeout=5 -max_len=4096 \
    -verbosity=0 -dict=tests/fuzz/words.dict -print_final_stats=1 -artifact_prefix="tests/fuzz/$reader/" \
    "build-fuzz/corpus/$reader" "tests/fuzz/$reader"
done
