AC_PREREQ([2.69])
AC_INIT([ckx], [0.1.0])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_SRCDIR([src/cli/main.c])
AM_INIT_AUTOMAKE([1.14 foreign subdir-objects tar-pax -Wall])
AM_SILENT_RULES([yes])

AC_PROG_CC
AM_PROG_AR
AC_PROG_RANLIB
AC_PROG_LN_S
AC_SYS_LARGEFILE
AC_SEARCH_LIBS([dlopen], [dl])

m4_ifndef([PKG_CHECK_MODULES], [m4_fatal([pkg-config is needed (Debian: pkgconf)])])
PKG_CHECK_MODULES([CORE], [glib-2.0 >= 2.70 libcjson >= 1.7.13])
PKG_CHECK_MODULES([GIT], [libgit2 >= 1.5])
PKG_CHECK_MODULES([SHARE], [libarchive >= 3.4])

AC_CHECK_HEADER([CL/cl_layer.h], [], [AC_MSG_WARN([no OpenCL headers: --trace=opencl will not work])],
                [#define CL_TARGET_OPENCL_VERSION 300])
AM_CONDITIONAL([HAVE_OPENCL_HEADERS], [test "$ac_cv_header_CL_cl_layer_h" = yes])

dnl Debian's Python modules belong to its own interpreter, which need not be first on PATH.
AC_ARG_VAR([PYTHON], [a Python 3 with pytest, NumPy and SciPy, for the tests])
AC_PATH_PROG([PYTHON], [python3], [python3], [/usr/bin$PATH_SEPARATOR$PATH])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [make warnings errors])])
AC_ARG_ENABLE([sanitizers], [AS_HELP_STRING([--enable-sanitizers], [build with ASan and UBSan])])
WARNING_FLAGS="-Wall -Wextra"
AS_IF([test "$enable_werror" = yes], [WARNING_FLAGS="$WARNING_FLAGS -Werror"])
AS_IF([test "$enable_sanitizers" = yes],
      [SANITIZER_FLAGS="-fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer"])
AC_SUBST([WARNING_FLAGS])
AC_SUBST([SANITIZER_FLAGS])

dnl The man pages are written by ckx itself, which a cross build cannot run.
AM_CONDITIONAL([CAN_RUN_CKX], [test "$cross_compiling" != yes])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
