# TRIAGE_LIBDW: finds elfutils, which crashlog-analyze reads programs with. Sets LIBDW_CFLAGS,
# LIBDW_LIBS and HAVE_LIBDW. RHEL 8.0 has 0.174.
AC_DEFUN([TRIAGE_LIBDW], [
  PKG_CHECK_MODULES([LIBDW], [libdw >= 0.174 libelf],
    [have_libdw=yes
     AC_DEFINE([HAVE_LIBDW], [1], [Define if elfutils' libdw is there.])],
    [have_libdw=no
     TRIAGE_LOSS([crashlog-analyze: without elfutils a crash's record has its signal, but no cause,
    backtrace or core, and the job's stderr is not told. Install libdw-dev or elfutils-devel.])])

  triage_saved_LIBS=$LIBS
  LIBS=
  AC_SEARCH_LIBS([dlopen], [dl])
  LIBDW_LIBS="$LIBDW_LIBS $LIBS"
  LIBS=$triage_saved_LIBS

  AM_CONDITIONAL([HAVE_LIBDW], [test "$have_libdw" = yes])
])
