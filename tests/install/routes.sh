#!/usr/bin/env bash
# Runs `make distcheck`, then installs from the tarball and from a clone of the last commit, and runs
# the main job from each, as an ordinary user with the prefix read-only and the sources gone.
# PYTEST_FLAGS narrows the tests that distcheck runs.
set -euo pipefail
source_dir=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
scratch=$(mktemp -d)
trap 'chmod -R u+w "$scratch"; rm -rf "$scratch"' EXIT
chmod a+rx "$scratch"
cd "$scratch"
MAKEFLAGS="-s -j$(nproc)"
export MAKEFLAGS CKX_TEST_DATA=${CKX_TEST_DATA:-$source_dir/../shared/data}

install_and_run() {
    local tree=$scratch/$1 prefix="$scratch/$1 préfixe" home="$scratch/$1 hôme" as_user=()
    (cd "$tree" && ./configure --quiet --prefix="$prefix" && make install) >/dev/null
    rm -rf "$tree"
    chmod -R a-w "$prefix"
    mkdir "$home"
    if ((EUID == 0)); then
        chown nobody "$home"
        as_user=(setpriv --reuid=nobody --regid=nogroup --clear-groups)
    fi
    "${as_user[@]}" env -i -C "$home" HOME="$home" PATH="$prefix/bin:/usr/bin:/bin" \
        ckx benchmark program:caffe --repetitions=3 --quiet | grep 'time_fw_s'
    test -d "$home/.local/share/ckx/repos/local/experiment"
    "${as_user[@]}" env -i -C "$home" HOME="$home" PATH="$prefix/bin:/usr/bin:/bin" \
        ckx report 'local:experiment:*' --output=job.pdf --quiet | grep Wrote
    echo "The main job ran after installing from the $1."
}

git clone --quiet "file://$source_dir" clone
(cd clone && autoreconf --install 2>/dev/null)
mkdir dist tarball
(cd dist && ../clone/configure --quiet && make distcheck >log 2>&1) || { cat dist/log && exit 1; }
grep -E ' passed|ready for distribution' dist/log
tar -xf dist/ckx-*.tar.gz -C tarball --strip-components=1
install_and_run tarball
install_and_run clone
