# shellcheck shell=bash disable=SC2034
# The Debian packages that the project needs, for quickstart and CI.

BUILD_PACKAGES=(
    autoconf automake binutils gcc libc6-dev make pkgconf
    libarchive-dev libcjson-dev libglib2.0-dev
    libopenblas-dev ocl-icd-opencl-dev pocl-opencl-icd
)
TEST_PACKAGES=(
    chromium chromium-driver clang cmark-gfm dataset-fashion-mnist g++ groff-base poppler-utils
    libclblast-dev libviennacl-dev qemu-user zlib1g-dev
    python3-numpy python3-opencv python3-pandas python3-pytest python3-pytest-xdist python3-scipy
    python3-selenium
)
LINT_PACKAGES=(clang-format clang-tidy git mypy shellcheck)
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
