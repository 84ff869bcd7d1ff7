#!/usr/bin/env bash
# Cross-builds ckx for 32- and 64-bit ARM. Under qemu-user it then runs the unit tests, and reads the
# stored record of format 1. Debian's libraries are unpacked into a temporary folder. librsvg is
# not among them, so this is also the build without ckx-pdf.
set -euo pipefail
source_dir=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
# shellcheck source=scripts/debian.sh
. "$source_dir/scripts/debian.sh"
install_missing "${BUILD_PACKAGES[@]}" "${CROSS_PACKAGES[@]}"
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
chmod a+rx "$scratch"
# shellcheck source=/dev/null
release=$(. /etc/os-release && echo "$VERSION_CODENAME")
(cd "$source_dir" && autoreconf --install 2>/dev/null)

cross_test() {
    local architecture=$1 triplet=$2 root=$scratch/$1
    local emulated=("qemu-${triplet%%-*}" -L "$root" -E "LD_LIBRARY_PATH=$root/lib/$triplet")

    mmdebstrap --quiet --variant=extract --architectures="$architecture" \
        --include=libc6-dev,libarchive-dev,libcjson-dev,libdw-dev,libgit2-dev,libglib2.0-dev,libiberty-dev,libyajl-dev,opencl-c-headers \
        "$release" "$root"
    # Absolute links would lead out of the folder.
    find "$root" -lname '/*' -exec sh -c 'ln -sfn "$0$(readlink "$1")" "$1"' "$root" {} \;
    mkdir "$scratch/build-$architecture"
    cd "$scratch/build-$architecture"
    PKG_CONFIG_SYSROOT_DIR=$root PKG_CONFIG_LIBDIR=$root/usr/lib/$triplet/pkgconfig \
        "$source_dir/configure" --quiet --host="$triplet" --enable-werror \
        CC="$triplet-gcc --sysroot=$root" PKG_CONFIG=pkg-config
    make -s -j"$(nproc)" all unit-tests >/dev/null
    "${emulated[@]}" ./unit-tests | grep -c '^ok' | xargs printf "$architecture: %s unit tests passed\n"

    export CKX_HOME=$PWD/home
    "${emulated[@]}" ./ckx add repo:old --path="$source_dir/tests/fixtures/format-1" >/dev/null
    "${emulated[@]}" ./ckx show old:experiment:v1 >"$scratch/$architecture.txt"
}

cross_test armhf arm-linux-gnueabihf
cross_test arm64 aarch64-linux-gnu
diff "$scratch/armhf.txt" "$scratch/arm64.txt"
echo "Both read the stored record alike."
