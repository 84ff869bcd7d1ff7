#!/bin/sh
# Stands in for the linker that it is named after: gcc and clang find it through COMPILER_PATH. It
# runs the real one unchanged, and then has ckx-link keep what is needed to link again.
name=${0##*/}
here=${0%/*}
set -f

others=
IFS=:
for dir in ${COMPILER_PATH:-}; do
    [ "${dir%/}" = "$here" ] || others=$others${others:+:}$dir
done
if [ -n "$others" ]; then
    COMPILER_PATH=$others
else
    unset COMPILER_PATH
fi

# gcc passes its own folders on in COMPILER_PATH. clang does not, so it is asked.
real=
case $(readlink "/proc/$PPID/exe" 2>/dev/null) in
*/clang | */clang-[0-9]* | */clang++*)
    # shellcheck disable=SC2016
    real=$(xargs -0 -a "/proc/$PPID/cmdline" sh -c '"$@" "-print-prog-name=$0"' "$name" 2>/dev/null)
    ;;
esac
for dir in $others $PATH; do
    [ ! -f "$real" ] || [ ! -x "$real" ] || break
    [ "${dir%/}" = "$here" ] || real=$dir/$name
done
if [ ! -x "$real" ]; then
    echo "cannot find $name" >&2
    exit 127
fi

"$real" "$@" || exit
[ -z "${CKX_LINKS:-}" ] || LD_PRELOAD='' "$here/../ckx-link" "$real" "$@" >/dev/null 2>&1
exit 0
