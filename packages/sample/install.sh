#!/bin/bash
# ckx runs this in an empty folder. $PACKAGE_DIR has the package's files, and what is put in
# $INSTALL_DIR is kept. The keys of "install_env" in .cm/meta.json are variables here.
set -euo pipefail

# The compiler may come with options, as in "ccache gcc".
compiler=("$CK_CC")
command -v "$CK_CC" >/dev/null || read -ra compiler <<<"$CK_CC"
read -ra flags <<<"$SAMPLE_FLAGS"

"${compiler[@]}" "${flags[@]}" -fPIC -c "$PACKAGE_DIR"/*.c
mkdir -p "$INSTALL_DIR/lib" "$INSTALL_DIR/include"
ar rcs "$INSTALL_DIR/lib/libsample.a" ./*.o
cp "$PACKAGE_DIR"/*.h "$INSTALL_DIR/include"
