#!/usr/bin/env bash
# Builds the playground as one HTML file with the simulator inside: build-wasm/playground.html.
set -euo pipefail
# shellcheck source=tools/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/../setup.sh"
install_missing "${program_needs[@]}" dpkg-dev:dpkg-source

if ! command -v emcmake >/dev/null; then
  conda_environment emscripten emcmake emscripten=4.0.9
  PATH=$cache/emscripten/bin:$PATH
fi

# The Debian sources of the libraries that the native build links, and the headers of the others.
sources=$cache/wasm-sources
if [[ ! -d $sources/include || ! -d $sources/zlib ]]; then
  rm -rf "$sources"
  mkdir -p "$sources"/apt/{lists/partial,parts}
  cd "$sources/apt"
  [[ ! -f /etc/apt/sources.list ]] || sed -n 's/^deb /deb-src /p' /etc/apt/sources.list >parts/old.list
  for list in /etc/apt/sources.list.d/{debian,ubuntu}.sources; do
    [[ ! -f $list ]] || sed 's/^Types:.*/Types: deb-src/' "$list" >"parts/${list##*/}"
  done
  apt=(apt-get -o Dir::Etc::SourceList=/dev/null -o "Dir::Etc::SourceParts=$PWD/parts"
    -o "Dir::State::Lists=$PWD/lists" -o "Dir::Cache=$PWD" -o APT::Sandbox::User=root)
  quietly "${apt[@]}" update
  for name in yaml-cpp muparser libcsv zlib; do
    # A mirror may list an update of which it has no source.
    "${apt[@]}" source "$name" &>/dev/null ||
      quietly "${apt[@]}" source "$name/$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)"
    mv "$name"-*/ "../$name"
  done
  mkdir ../include
fi
ln -sf /usr/include/{boost,CLI,eigen3/Eigen,fast_float,fmt,nlohmann,rapidjson,toml++} "$sources/include"

build=$root/build-wasm
echo "Building the simulator as WebAssembly, which takes a few minutes the first time." >&2
quietly emcmake cmake -S "$root" -B "$build" -G Ninja -DCMAKE_CXX_FLAGS_RELEASE=-O2 -DREHEARSE_WASM_SOURCES="$sources"
quietly cmake --build "$build" --target simulator --parallel "$(getconf _NPROCESSORS_ONLN)"

for part in js wasm; do
  echo "<script type=\"application/gzip\" id=\"simulator-$part\">"
  gzip -9 --no-name <"$build/tools/simulator.$part" | base64
  echo '</script>'
done >"$build/simulator.html"
sed "/^<!--data-->\$/r $build/simulator.html" "$root/tools/playground/page/dist/page.html" >"$build/playground.html"
echo "$build/playground.html"
