# TRIAGE_COMPILER_FLAGS: the warnings that this compiler knows, and the two developer switches.
AC_DEFUN([TRIAGE_COMPILER_FLAGS], [
  AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat warnings as errors])])
  AC_ARG_ENABLE([sanitizers],
    [AS_HELP_STRING([--enable-sanitizers], [build with AddressSanitizer and UBSan])])

  triage_saved_CFLAGS=$CFLAGS
  for flag in -Wall -Wextra -Wconversion -Wshadow -Wformat=2 -Wstrict-prototypes \
      -Wmissing-prototypes -Wcast-qual -Wwrite-strings -Wundef -Wvla -Wpointer-arith \
      -Wduplicated-cond -Wlogical-op -Wno-format-truncation -fstack-protector-strong; do
    CFLAGS="$triage_saved_CFLAGS -Werror $flag"
    AC_COMPILE_IFELSE([AC_LANG_SOURCE([[extern int probe;]])],
      [STRICT_CFLAGS="$STRICT_CFLAGS $flag"])
  done
  # gcc 8 forgets that an initializer is designated once it has seen a compound literal in it.
  CFLAGS="$triage_saved_CFLAGS -Werror -Wmissing-field-initializers"
  AC_COMPILE_IFELSE([AC_LANG_PROGRAM([[struct in { int a; }; struct out { struct in b; int c; };]],
      [[struct out probe = {.b = (struct in){1}}; return probe.c;]])],
    [], [STRICT_CFLAGS="$STRICT_CFLAGS -Wno-missing-field-initializers"])
  CFLAGS=$triage_saved_CFLAGS

  AS_IF([test "$enable_werror" = yes], [STRICT_CFLAGS="$STRICT_CFLAGS -Werror"])
  AS_IF([test "$enable_sanitizers" = yes],
    [SANITIZER_FLAGS="-fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer"])
  AC_SUBST([STRICT_CFLAGS])
  AC_SUBST([SANITIZER_FLAGS])
])
