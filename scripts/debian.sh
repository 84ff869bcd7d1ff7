# shellcheck shell=bash disable=SC2034
# The Debian packages that the project needs, for quickstart and CI.

BUILD_PACKAGES=(
    autoconf automake binutils gcc git libc6-dev make pkgconf
    libarchive-dev libcjson-dev libdw-dev libgit2-dev libglib2.0-dev libiberty-dev libyajl-dev zlib1g-dev
    fonts-dejavu-core librsvg2-dev
    libopenblas-dev ocl-icd-opencl-dev pocl-opencl-icd
)
TEST_PACKAGES=(
    chromium chromium-driver clang cmake cmark-gfm dataset-fashion-mnist g++ gfortran groff-base poppler-utils
    libclang-rt-dev libclblast-dev libviennacl-dev lld qemu-user strace
    python3-numpy python3-opencv python3-pandas python3-pytest python3-pytest-xdist python3-scipy
    python3-selenium python3-venv python3-yaml texlive-latex-recommended
    libatomic1 libjemalloc2 liblzf1
    golang-go libbenchmark-dev python3-pytest-benchmark
    libhwloc15 libnss-wrapper libnuma1 libwrap0 openssh-client slurm-wlm-basic-plugins wget
)
# Each is in some releases only. Debian 13 split gold off and renamed readline, its sshd needs wtmpdb,
# and it has no Oclgrind.
RELEASE_TEST_PACKAGES=(binutils-gold libreadline8 libreadline8t64 libwtmpdb0 oclgrind)
# Installing these would start and enable system daemons, so they are only unpacked for the tests.
SERVER_PACKAGES=(munge openssh-server redis-server redis-tools slurm-client slurmctld slurmd)
LINT_PACKAGES=(clang clang-format clang-tidy mypy shellcheck)
CROSS_PACKAGES=(
    gcc-aarch64-linux-gnu gcc-arm-linux-gnueabihf libc6-dev-arm64-cross libc6-dev-armhf-cross
    mmdebstrap qemu-user
)
BENCHMARK_PACKAGES=(hyperfine libdnnl-dev time)

install_missing() {
    local package missing=() as_root=()
    if ! command -v dpkg-query >/dev/null; then
        echo "This is not Debian, so nothing is installed. The equivalents of these are needed: $*" >&2
        return 0
    fi
    for package; do
        [[ $(dpkg-query -W -f='${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] ||
            missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    echo "Installing ${missing[*]}" >&2
    ((EUID == 0)) || as_root=(sudo)
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# As install_missing, for those of the packages that this release has.
install_offered() {
    local package offered=()
    command -v apt-cache >/dev/null || return 0
    for package; do
        [[ $(LC_ALL=C apt-cache policy "^$package\$") != *"Candidate: "[0-9]* ]] || offered+=("$package")
    done
    install_missing "${offered[@]}"
}

# unpack_into FOLDER PACKAGE...: their files, with none of their scripts run. Needs no root.
unpack_into() {
    local folder=$1 archive versions
    shift
    command -v dpkg-query >/dev/null || return 0
    # They must match the installed packages that they share private libraries with.
    versions=$(dpkg-query -W openssh-client slurm-wlm-basic-plugins && echo "$@")
    [[ $(cat "$folder/versions" 2>/dev/null) != "$versions" ]] || return 0
    echo "Unpacking $* in $folder" >&2
    rm -rf "$folder" && mkdir -p "$folder"
    (cd "$folder" && apt-get download -qq -o APT::Sandbox::User=root "$@") || return
    for archive in "$folder"/*.deb; do
        dpkg-deb --extract "$archive" "$folder" && rm "$archive"
    done
    echo "$versions" >"$folder/versions"
}
