#!/usr/bin/env bash
# Does what docs/install.md says from a clone of the last commit, and uses each installed copy
# once the clone is gone.
set -euo pipefail
# shellcheck source=tools/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/../tools/setup.sh"
install_missing "${program_needs[@]}" git:git curl:curl dpkg-dev:dpkg-shlibdeps file:file man-db:man zsh:zsh fish:fish

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
git clone --quiet "file://$root" "$work/rehearse"
cd "$work/rehearse"
export HOME=$work/home CCACHE_BASEDIR=$PWD
cp -r tests/consumer "$work/example"
# With the flags of the build beside this script, a compiler cache has all the objects.
configure_like_ci() { cmake --preset release -DREHEARSE_WERROR="${CI:-OFF}"; }
quietly configure_like_ci

tools/run.sh advise configs/examples/llama-3-8b.yaml | grep -c '^Recommended' >/dev/null
# The README's first command is all that an installation needs.
quietly cmake --install build --prefix "$work/first"
"$work/first/bin/rehearse" --version
{
  cmake --preset release
  cmake --build --preset release
  cmake --install build --prefix ~/.local
  cpack --config build/CPackConfig.cmake
} >"$work/log" || { cat "$work/log"; exit 1; }
package=$(echo build/rehearse_*.deb)
dpkg-deb --extract "$package" "$work/deb"
depends=$(dpkg-deb --field "$package" Depends)

# Into $environment, with the build tools of another, since there may be no index.
python_environment
pip() {
  "$python_home/bin/python" -m venv --system-site-packages --without-pip "$environment"
  TMPDIR=$work CCACHE_BASEDIR=$work quietly "$environment/bin/python" -m pip "$@" \
    --no-build-isolation -C cmake.define.REHEARSE_WERROR="${CI:-OFF}"
}
environment=$work/from-folder pip install .
environment=$work/from-git pip install "git+file://$root"
cd "$work"
rm -rf rehearse

for environment in "$work"/from-{folder,git}; do
  cd "$(mktemp -d -p "$work")"
  "$environment/bin/rehearse" init job.yaml
  "$environment/bin/rehearse" advise job.yaml | grep '^Recommended'
  "$environment/bin/python" -c 'import rehearse; print(rehearse.__file__, rehearse.advise("job.yaml").recommended)' | grep "^$environment"
  test -f "$environment"/lib/python3*/site-packages/rehearse/py.typed
done
cd "$work"

# Every library that the package's files name belongs to a package that it depends on.
for library in $(objdump -p deb/usr/bin/rehearse "$(find deb -name librehearse.so)" | awk '$1 == "NEEDED" {print $2}'); do
  owner=$(dpkg-query --search "*/$library" | cut -d: -f1 | sort -u)
  grep -qwF "$owner" <<<"$depends" || { echo "$library of $owner is not in: $depends"; exit 1; }
done

for prefix in "$HOME/.local" "$work/deb/usr"; do
  cd "$(mktemp -d -p "$work")"
  "$prefix/bin/rehearse" --version
  "$prefix/bin/rehearse" init job.yaml
  "$prefix/bin/rehearse" advise job.yaml | grep '^Recommended'
  coproc "$prefix/bin/rehearse" playground --no-open
  read -r address <&"${COPROC[0]}"
  curl --silent --noproxy '*' "$address" | grep -c '<title>rehearse playground' >/dev/null
  kill "$COPROC_PID"
  wait || true
  MANWIDTH=100 man --warnings --manpath "$prefix/share/man" rehearse 2>warnings | grep -c -e --why-not >/dev/null
  diff /dev/null warnings
  bash -n "$prefix/share/bash-completion/completions/rehearse"
  zsh -n "$prefix/share/zsh/vendor-completions/_rehearse"
  fish -c "source $prefix/share/fish/vendor_completions.d/rehearse.fish; complete -C 'rehearse export --to de'" | grep deepspeed
  test -s "$prefix/share/rehearse/scenario.schema.json"
  test -s "$prefix/share/doc/rehearse/docs/format.md"

  quietly cmake -S "$work/example" -B example -DCMAKE_PREFIX_PATH="$prefix"
  quietly cmake --build example
  example/example >said
  grep -E '^a step on mine: 0\.[0-9]+ s' said
  grep 'did you mean' said
done
