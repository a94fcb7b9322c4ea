# Shared by run.sh, test.sh and .ci/run: finds what is missing, installs it, and builds.
# shellcheck shell=bash

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
# Outside the checkout, so that a new checkout finds it filled.
cache=${REHEARSE_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/rehearse}

# Each entry is a Debian package, and the command or header that shows it to be there.
# shellcheck disable=SC2034
{
  program_needs=(
    g++:c++ cmake:cmake ninja-build:ninja
    libboost-graph-dev:boost/graph/adjacency_list.hpp libeigen3-dev:eigen3/Eigen/Core
    libyaml-cpp-dev:yaml-cpp/yaml.h libcli11-dev:CLI/CLI.hpp libfmt-dev:fmt/format.h
    nlohmann-json3-dev:nlohmann/json.hpp libmimalloc-dev:mimalloc.h
    libcsv-dev:csv.h libmuparser-dev:muParser.h rapidjson-dev:rapidjson/encodedstream.h
    libfast-float-dev:fast_float/fast_float.h libcpp-httplib-dev:httplib.h pkg-config:pkg-config
    libtomlplusplus-dev:toml++/toml.h zlib1g-dev:zlib.h
  )
  test_needs=(
    doctest-dev:doctest/doctest.h librapidcheck-dev:rapidcheck.h
    libbenchmark-dev:benchmark/benchmark.h libsimgrid-dev:simgrid/s4u.hpp chromium:chromium
    firefox-esr:firefox-esr
    shellcheck:shellcheck nodejs:node npm:npm
    python3-dev:/usr/bin/python3-config pybind11-dev:pybind11/pybind11.h python3-pytest:/usr/bin/pytest-3
  )
  lint_needs=(clang-format:clang-format clang-tidy:clang-tidy git:git ccache:ccache)
}

is_present() {
  local sign=$1 prefix prefixes
  if [[ $sign == /* || ($sign != */* && $sign != *.h) ]]; then
    command -v "$sign" >/dev/null
    return
  fi
  IFS=: read -ra prefixes <<<"${CMAKE_PREFIX_PATH:-}:/usr:/usr/local:/opt/homebrew"
  for prefix in "${prefixes[@]}"; do
    [[ -n $prefix && -e $prefix/include/$sign ]] && return 0
  done
  return 1
}

install_missing() {
  local need missing=() as_root=()
  for need in "$@"; do
    is_present "${need#*:}" || missing+=("${need%%:*}")
  done
  ((${#missing[@]} > 0)) || return 0

  if ! command -v apt-get >/dev/null; then
    echo "There is no apt here. Install your system's equivalents of: ${missing[*]}" >&2
    echo "If they are in an unusual place, name it in CMAKE_PREFIX_PATH." >&2
    return 1
  fi
  if ((EUID != 0)); then
    if ! command -v sudo >/dev/null; then
      echo "There is no sudo here. As root, run: apt-get install ${missing[*]}" >&2
      return 1
    fi
    as_root=(sudo)
  fi
  echo "Installing with ${as_root[*]:+sudo }apt-get: ${missing[*]}" >&2
  "${as_root[@]}" apt-get update -qq >&2 </dev/null
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2 </dev/null
}

# Runs a command, and shows what it printed only if it fails.
quietly() {
  local output
  output=$("$@" 2>&1 </dev/null) || {
    echo "$output" >&2
    return 1
  }
}

# Installs packages from conda-forge in $cache/NAME, unless it has these already.
conda_environment() {
  local folder=$cache/$1 program=$2
  shift 2
  [[ -x $folder/bin/$program && -f $folder/packages && $(<"$folder/packages") == "$*" ]] && return 0
  if ! command -v micromamba >/dev/null; then
    echo "This needs $* from conda-forge. Install micromamba, or put $program on the PATH." >&2
    return 1
  fi
  rm -rf "$folder"
  quietly micromamba create -y -p "$folder" -c conda-forge "$@" && echo "$*" >"$folder/packages"
}

# What the checks of CI need beside Debian's packages, for the version of the python3 on the path.
# shellcheck disable=SC2034
python_home=$cache/python keras_home=$cache/keras
python_environment() {
  conda_environment python accelerate "python=$(python3 -c 'import sys; print("%d.%d" % sys.version_info[:2])')" \
    pytorch-cpu transformers peft accelerate datasets pillow torchvision pysoundfile soxr-python \
    pip scikit-build-core pytest dask-core nbclient ipykernel ruff mypy pandas-stubs
  conda_environment keras python python=3.11 tensorflow-cpu jax optax orbax-checkpoint
}

configure() {
  local preset=$1
  shift
  quietly cmake -S "$root" --preset "$preset" "$@"
}
