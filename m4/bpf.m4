# TRIAGE_BPF: finds libbpf and a clang that compiles CO-RE programs. Sets HAVE_BPF, BPF_CC, BPF_TARGET
# and LIBBPF_CFLAGS and _LIBS.
AC_DEFUN([TRIAGE_BPF], [
  AC_REQUIRE([AC_CANONICAL_HOST])
  AC_ARG_WITH([bpf], [AS_HELP_STRING([--without-bpf], [leave out the BPF capture layer])],
    [], [with_bpf=check])
  AC_ARG_VAR([BPF_CC], [the clang that compiles the BPF programs])

  bpf_lacks=
  AS_CASE([$host_cpu],
    [x86_64], [BPF_TARGET="-target bpfel -D__TARGET_ARCH_x86"],
    [aarch64], [BPF_TARGET="-target bpfel -D__TARGET_ARCH_arm64"],
    [bpf_lacks="a port to $host_cpu"])
  AS_IF([test "$with_bpf" = no], [bpf_lacks="--with-bpf"])
  AS_IF([test -z "$bpf_lacks"],
    [PKG_CHECK_MODULES([LIBBPF], [libbpf >= 0.4], [], [bpf_lacks="libbpf 0.4 or later"])])
  AS_IF([test -z "$bpf_lacks"], [
    AC_CHECK_PROGS([BPF_CC], [clang], [false])
    BPF_TARGET="$BPF_TARGET -idirafter `$PKG_CONFIG --variable=includedir libbpf`"
    AC_MSG_CHECKING([whether $BPF_CC compiles CO-RE programs])
    echo 'enum e { E }; int f(void) { return __builtin_preserve_enum_value(*(enum e *)E, 0); }' >conftest.c
    AS_IF([$BPF_CC $BPF_TARGET -O2 -g -c conftest.c -o conftest.o 2>&AS_MESSAGE_LOG_FD],
      [AC_MSG_RESULT([yes])], [AC_MSG_RESULT([no]); bpf_lacks="clang 12 or later"])
    rm -f conftest.c conftest.o
  ])

  AS_IF([test -n "$bpf_lacks"], [
    AS_IF([test "$with_bpf" = yes], [AC_MSG_ERROR([--with-bpf needs $bpf_lacks])])
    TRIAGE_LOSS([the BPF capture layer: it needs $bpf_lacks. Crashes are still recorded but have
    no backtrace or fault address.])
  ])
  AC_SUBST([BPF_TARGET])
  AM_CONDITIONAL([HAVE_BPF], [test -z "$bpf_lacks"])
])
