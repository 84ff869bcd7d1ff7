#!/bin/bash
# Builds lib/libcktimer.a and its headers under $INSTALL_DIR. Run it in an empty directory.
set -euo pipefail

package=${PACKAGE_DIR:-$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)}
prefix=${INSTALL_DIR:-$PWD/install}

# A tool may come with options, as in "ccache gcc", unless the whole of it names a program.
run_tool() {
    local words=("$1")
    command -v "$1" >/dev/null || read -ra words <<<"$1"
    "${words[@]}" "${@:2}"
}

run_tool "${CK_CC:-cc}" -std=c11 -O2 -fPIC -Wall -Wextra -D_POSIX_C_SOURCE=200809L -c "$package"/*.c
mkdir -p "$prefix/lib" "$prefix/include"
run_tool "${CK_AR:-ar}" rcs "$prefix/lib/libcktimer.a" loop.o results.o settings.o timed.o write.o xopenme.o
install -m 644 "$package/cktimer.h" "$package/xopenme.h" "$prefix/include/"
