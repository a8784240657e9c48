# TRIAGE_SLURM: finds spank.h, which only the plugin needs. Sets SLURM_CPPFLAGS, HAVE_SLURM, and
# CONFIGURED_SLURM, its prefix. The live tests start its daemons unless $SLURM_PREFIX names others,
# which make would override if the two shared a name.
AC_DEFUN([TRIAGE_SLURM], [
  AC_ARG_WITH([slurm],
    [AS_HELP_STRING([--with-slurm=PREFIX], [build crashlog.so for the Slurm installed in PREFIX])],
    [], [with_slurm=check])

  CONFIGURED_SLURM=/usr
  AS_CASE([$with_slurm], [yes|no|check], [], [
    CONFIGURED_SLURM=$with_slurm
    # Without this, a mistyped prefix would quietly build for the system's Slurm.
    AS_IF([test ! -r "$CONFIGURED_SLURM/include/slurm/spank.h"],
      [AC_MSG_ERROR([--with-slurm: cannot read $CONFIGURED_SLURM/include/slurm/spank.h])])
    AS_IF([test "$CONFIGURED_SLURM" != /usr], [SLURM_CPPFLAGS="-isystem $CONFIGURED_SLURM/include"])
  ])

  have_slurm=no
  AS_IF([test "$with_slurm" != no], [
    triage_saved_CPPFLAGS=$CPPFLAGS
    CPPFLAGS="$CPPFLAGS $SLURM_CPPFLAGS"
    AC_CHECK_HEADER([slurm/spank.h], [have_slurm=yes])
    CPPFLAGS=$triage_saved_CPPFLAGS
  ])
  AS_IF([test "$have_slurm" = no], [
    AS_CASE([$with_slurm], [no|check], [], [AC_MSG_ERROR([--with-slurm: no usable slurm/spank.h])])
    TRIAGE_LOSS([crashlog.so: without Slurm's headers only slurm-statecheck and slurm-crashlog are
    built. Install libslurm-dev or slurm-devel or give --with-slurm=PREFIX.])
  ])

  AC_SUBST([CONFIGURED_SLURM])
  AC_SUBST([SLURM_CPPFLAGS])
  AM_CONDITIONAL([HAVE_SLURM], [test "$have_slurm" = yes])
])
