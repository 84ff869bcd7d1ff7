#!/bin/bash
# Builds the kernel cache with one policy. Run it in an empty directory.
set -euo pipefail

package=${PACKAGE_DIR:-$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)}
prefix=${INSTALL_DIR:-$PWD/install}
policy=${CLCACHE_POLICY:-launched}

case $policy in
original | proposed | launched) ;;
*)
    echo "CLCACHE_POLICY is '$policy'; it must be original, proposed or launched" >&2
    exit 1
    ;;
esac

# A tool may come with options, as in "ccache gcc", unless the whole of it names a program.
run_tool() {
    local words=("$1")
    command -v "$1" >/dev/null || read -ra words <<<"$1"
    "${words[@]}" "${@:2}"
}

read -ra opencl_flags <<<"${CK_ENV_LIB_OPENCL_CFLAGS:-}"
objects=()
for name in clcache key sha256 store; do
    run_tool "${CK_CC:-cc}" -std=c11 -O2 -fPIC -Wall -Wextra -D_POSIX_C_SOURCE=200809L \
        "-DCLCACHE_POLICY=POLICY_${policy^^}" "${opencl_flags[@]}" \
        -c "$package/$name.c" -o "$name.o"
    objects+=("$name.o")
done
run_tool "${CK_AR:-ar}" rcs libclcache.a "${objects[@]}"

mkdir -p "$prefix/lib" "$prefix/include"
install -m 644 libclcache.a "$prefix/lib/"
install -m 644 "$package/clcache.h" "$prefix/include/"
