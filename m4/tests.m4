# TRIAGE_TEST_TOOLS: what only "make check" needs.
AC_DEFUN([TRIAGE_TEST_TOOLS], [
  PKG_CHECK_MODULES([CHECK], [check >= 0.12], [have_check=yes],
    [have_check=no
     TRIAGE_LOSS([the unit tests: Check is not installed.])])
  AM_CONDITIONAL([HAVE_CHECK], [test "$have_check" = yes])
  PKG_CHECK_MODULES([FUSE], [fuse3], [have_fuse=yes], [have_fuse=no])
  AM_CONDITIONAL([HAVE_FUSE], [test "$have_fuse" = yes])
])
