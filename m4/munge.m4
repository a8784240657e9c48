# TRIAGE_MUNGE: libmunge, with which slurm-statecheck asks whether munged answers.
AC_DEFUN([TRIAGE_MUNGE], [
  AC_ARG_WITH([munge], [AS_HELP_STRING([--without-munge], [do not use libmunge])])
  AS_IF([test "$with_munge" != no], [
    AC_CHECK_HEADER([munge.h], [AC_CHECK_LIB([munge], [munge_encode], [MUNGE_LIBS=-lmunge])])
  ])
  AS_IF([test -n "$MUNGE_LIBS"],
    [AC_DEFINE([HAVE_LIBMUNGE], [1], [Define if libmunge is there.])],
    [test "$with_munge" = yes], [AC_MSG_ERROR([--with-munge was given, but libmunge was not found])],
    [TRIAGE_LOSS([no libmunge: slurm-statecheck cannot tell whether MUNGE answers])])
  AC_SUBST([MUNGE_LIBS])
])
