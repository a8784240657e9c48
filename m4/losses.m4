# TRIAGE_LOSS(TEXT): notes what this build goes without, to be told when configure ends.
AC_DEFUN([TRIAGE_LOSS], [triage_losses="$triage_losses
  - $1"])

AC_DEFUN([TRIAGE_REPORT_LOSSES], [
  AS_IF([test -n "$triage_losses"], [AC_MSG_WARN([this build leaves some things out:$triage_losses])])
])
