#!/usr/bin/env bash
# Runs both of the README's commands on the last commit, in a new minimal Debian root. Needs root.
#   fresh_debian.sh [RELEASE]    such as bookworm or trixie; by default, this machine's
set -euo pipefail
source_dir=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
# shellcheck source=scripts/debian.sh
. "$source_dir/scripts/debian.sh"
install_missing git mmdebstrap
scratch=$(mktemp -d)
trap 'rm -rf --one-file-system "$scratch"' EXIT
chmod a+rx "$scratch"
# shellcheck source=/dev/null
release=${1:-$(. /etc/os-release && echo "$VERSION_CODENAME")}
root=$scratch/root

mmdebstrap --quiet --variant=minbase "$release" "$root"
# Debian's installer writes this file, and no package does.
echo '127.0.0.1 localhost' >"$root/etc/hosts"
mkdir -p "$root/src/ckx"
git -C "$source_dir" archive HEAD | tar -x -C "$root/src/ckx"
data=${CKX_TEST_DATA:-$source_dir/../shared/data}
if [[ -d $data ]]; then
    mkdir "$root/src/shared"
    cp -R "$data" "$root/src/shared/data"
fi

# The mounts end with the namespace. A process in a mere chroot may not make namespaces of its own,
# as some tests do, so the new root really becomes the root.
# shellcheck disable=SC2016
unshare --mount --pid --fork bash -ec '
    mount --bind "$0" "$0" && cd "$0"
    mount -t proc proc proc && mount --rbind /sys sys && mount --rbind /dev dev
    pivot_root . mnt && umount --lazy /mnt && cd /src/ckx
    exec env -i HOME=/root PATH=/usr/sbin:/usr/bin:/sbin:/bin \
        bash -ec "./quickstart; ./quickstart --test; echo Both commands passed."' "$root"
