#!/usr/bin/env bash
# Builds lib/libcaffe.a and include/caffe/ under $INSTALL_DIR, using the current directory for
# object files. docs/workloads/caffe.md lists the variables.
set -euo pipefail

package=${PACKAGE_DIR:-$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)}
prefix=${INSTALL_DIR:-$PWD/install}
processors=${CK_HOST_CPU_NUMBER_OF_PROCESSORS:-$(nproc)}
x86_extensions='^-m(arch=|s?sse|avx|fma|f16c|bmi|popcnt|lzcnt|movbe|xop|gfni)'

die() {
    echo "lib-caffe: $*" >&2
    exit 1
}

# Appends the words of $2 to the array named $1. Quotes group words; nothing is expanded.
add_words() {
    local -n array=$1
    local words
    [[ $2 == *[![:space:]]* ]] || return 0
    words=$(xargs printf '%s\n' <<<"$2") || die "cannot split into words: $2"
    mapfile -t -O "${#array[@]}" array <<<"$words"
}

# Like add_words, but a program's own path may hold spaces.
add_command() {
    local -n words_of_command=$1
    if command -v "$2" >/dev/null; then
        words_of_command+=("$2")
    else
        add_words "$1" "$2"
    fi
}

# Run by hand, nobody has detected the libraries for us.
detect_libraries() {
    if [[ ! -v CK_ENV_LIB_OPENBLAS_SET ]] && pkg-config --exists openblas; then
        CK_ENV_LIB_OPENBLAS_SET=1
        CK_ENV_LIB_OPENBLAS_CFLAGS=$(pkg-config --cflags openblas)
    fi
    if [[ ! -v CK_ENV_LIB_OPENCL_SET ]] && pkg-config --exists OpenCL; then
        CK_ENV_LIB_OPENCL_SET=1
        CK_ENV_LIB_OPENCL_CFLAGS=$(pkg-config --cflags OpenCL)
    fi
}

# Run by hand, the kernel cache is built from the package next to this one, and joins our archive.
build_own_clcache() {
    local script=$package/../lib-clcache-launched/install.sh
    mkdir -p clcache
    (cd clcache && PACKAGE_DIR='' INSTALL_DIR=$PWD CK_ENV_LIB_OPENCL_CFLAGS=${CK_ENV_LIB_OPENCL_CFLAGS:-} \
        bash "$script") || die "cannot build the kernel cache with $script"
    CK_ENV_LIB_CLCACHE_INCLUDE=$PWD/clcache/include
    objects+=(clcache/*.o)
}

# Takes the words that match the pattern $2 out of the array named $1.
drop_words() {
    local -n all_words=$1
    local word kept=()
    for word in "${all_words[@]}"; do
        [[ $word =~ $2 ]] || kept+=("$word")
    done
    all_words=("${kept[@]}")
}

is_x86_64() {
    [[ $("${compile[@]}" -dM -E -x c /dev/null) == *__x86_64__* ]]
}

# A level replaces the flags' -march. One of another architecture builds, and is then unavailable.
choose_isa() {
    local march
    case $1 in
    native) return ;;
    baseline) march=(-march=x86-64) ;;
    sse4.2) march=(-march=x86-64 -msse4.2) ;;
    avx2) march=(-march=x86-64 -mavx2 -mfma) ;;
    avx512) march=(-march=x86-64 -mfma -mavx512{f,vl,bw,dq}) ;;
    *) die "CK_CAFFE_ISA must be native, baseline, sse4.2, avx2 or avx512, not '$1'" ;;
    esac
    drop_words compile '^-m(arch|cpu)='
    if is_x86_64; then
        drop_words compile "$x86_extensions"
        compile+=("${march[@]}")
    elif [[ $1 != baseline ]]; then
        compile+=("-DCAFFE_FOREIGN_ISA=$1")
    fi
}

# The check of the CPU knows what the flags allow, and must itself use none of it.
compile_cpu_check() {
    local plain=("${compile[@]}")
    if is_x86_64; then
        drop_words plain "$x86_extensions"
        plain+=(-march=x86-64)
    fi
    drop_words plain '^-[DI]'
    "${compile[@]}" -E "$package/base/isa.c" -o isa.i && "${plain[@]}" -w -c isa.i -o isa.o
}

# Adds a back end's folder: its stand-in, absent.c, or else all the rest.
add_back_end() {
    local source
    if [[ $2 != 1 ]]; then
        sources+=("$package/$1/absent.c")
        return
    fi
    for source in "$package/$1"/*.c; do
        [[ $source == */absent.c ]] || sources+=("$source")
    done
}

# Prints C that holds the kernels' source as one string, the shared definitions first.
embed_kernels() {
    echo 'const unsigned char opencl_kernel_source[] = {'
    cat "$package"/opencl/kernels/{common,convolution,dense,windows,elementwise}.cl |
        od -An -v -tu1 | sed 's/[0-9][0-9]*/&,/g'
    echo '0};'
}

objects=()
if [[ ! -v ORIGINAL_PACKAGE_DIR ]]; then # which ckx and CK set
    detect_libraries
    [[ ${CK_ENV_LIB_OPENCL_SET:-0} != 1 || -v CK_ENV_LIB_CLCACHE_INCLUDE ]] || build_own_clcache
fi

compile=()
archive=()
add_command compile "${CK_CC:-cc}"
add_command archive "${CK_AR:-ar}"
# Nothing reads errno or the floating-point flags, and keeping them exact stops vectorisation.
compile+=(-std=c11 -Wall -Wextra -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -fno-math-errno
    -fno-trapping-math -ffp-contract=fast -I"$package" -I"$package/include")
add_words compile "${CK_CAFFE_FLAGS--O3 -march=native}"
choose_isa "${CK_CAFFE_ISA:-native}"
add_words compile "${CK_ENV_LIB_OPENBLAS_CFLAGS:-}"

case ${DISABLE_DEVICE_HOST_UNIFIED_MEMORY:-OFF} in
ON) compile+=(-DDISABLE_DEVICE_HOST_UNIFIED_MEMORY) ;;
OFF) ;;
*) die "DISABLE_DEVICE_HOST_UNIFIED_MEMORY must be ON or OFF, not '$DISABLE_DEVICE_HOST_UNIFIED_MEMORY'" ;;
esac

sources=("$package"/{native,host,base,format,net,layers,train}/*.c)
drop_words sources '/base/isa\.c$'
add_back_end blas "${CK_ENV_LIB_OPENBLAS_SET:-0}"
if [[ ${CK_ENV_LIB_OPENCL_SET:-0} == 1 && -v CK_ENV_LIB_CLCACHE_INCLUDE ]]; then
    compile+=(-I"$CK_ENV_LIB_CLCACHE_INCLUDE")
    add_words compile "${CK_ENV_LIB_OPENCL_CFLAGS:-}"
    embed_kernels >kernel_source.c
    sources+=("$PWD/kernel_source.c")
    add_back_end opencl 1
else
    add_back_end opencl 0
fi

compile_cpu_check || die "compiling failed"
objects+=(isa.o)
jobs=()
for source in "${sources[@]}"; do
    objects+=("${#objects[@]}-$(basename "$source" .c).o")
    jobs+=("$source" -o "${objects[-1]}")
done
printf '%s\0' "${jobs[@]}" | xargs -0 -n 3 -P "$processors" "${compile[@]}" -c ||
    die "compiling failed"

rm -f libcaffe.a
"${archive[@]}" rcs libcaffe.a "${objects[@]}"
mkdir -p "$prefix/lib" "$prefix/include/caffe"
install -m 644 libcaffe.a "$prefix/lib"
install -m 644 "$package"/include/caffe/*.h "$prefix/include/caffe"
