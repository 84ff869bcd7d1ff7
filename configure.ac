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
dnl What GLib has deprecated since then has no replacement that the oldest one knows.
CORE_CFLAGS="$CORE_CFLAGS -DGLIB_VERSION_MIN_REQUIRED=GLIB_VERSION_2_70"
PKG_CHECK_MODULES([GIT], [libgit2 >= 1.5])
PKG_CHECK_MODULES([ARCHIVE], [libarchive >= 3.4])
PKG_CHECK_MODULES([CHROME], [yajl >= 2.1 zlib])
PKG_CHECK_MODULES([SYMBOLS], [libdw >= 0.180])
AC_CHECK_LIB([iberty], [rust_demangle], [SYMBOLS_LIBS="$SYMBOLS_LIBS -liberty"],
             [AC_MSG_ERROR([libiberty is needed (Debian: libiberty-dev)])])

PKG_CHECK_MODULES([PDF], [librsvg-2.0 >= 2.54 cairo-pdf >= 1.16 fontconfig], [have_rsvg=yes],
                  [AC_MSG_WARN([no librsvg (Debian: librsvg2-dev): reports cannot be PDFs])])
AM_CONDITIONAL([HAVE_RSVG], [test "$have_rsvg" = yes])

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

dnl Loading GLib and PCRE2 takes a fifth of a short command's time, so ckx itself links them in.
AC_ARG_ENABLE([static-glib],
              [AS_HELP_STRING([--disable-static-glib], [link ckx with the shared GLib, as a package would])])
CKX_LIBS=$CORE_LIBS
AS_IF([test "$enable_static_glib" != no && test "$enable_sanitizers" != yes], [
    AC_MSG_CHECKING([whether GLib can be linked statically])
    static_libs="`$PKG_CONFIG --libs libcjson` `$PKG_CONFIG --static --libs glib-2.0 |
        sed -E 's/-l(glib|pcre)@<:@^ @:>@*/-Wl,-Bstatic & -Wl,-Bdynamic/g'`"
    saved_libs=$LIBS
    LIBS="$static_libs $LIBS"
    AC_LINK_IFELSE([AC_LANG_CALL([], [g_regex_new])],
                   [CKX_LIBS=$static_libs; AC_MSG_RESULT([yes])], [AC_MSG_RESULT([no])])
    LIBS=$saved_libs
])
AC_SUBST([CKX_LIBS])

dnl The man pages are written by ckx itself, which a cross build cannot run.
AM_CONDITIONAL([CAN_RUN_CKX], [test "$cross_compiling" != yes])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
