# TRIAGE_LIBIBERTY: finds binutils' libiberty, which demangles Rust's names. Sets LIBIBERTY_LIBS and
# HAVE_RUST_DEMANGLE.
AC_DEFUN([TRIAGE_LIBIBERTY], [
  AC_CHECK_LIB([iberty], [rust_demangle_callback],
    [LIBIBERTY_LIBS=-liberty
     AC_DEFINE([HAVE_RUST_DEMANGLE], [1], [Define if libiberty can demangle Rust.])],
    [TRIAGE_LOSS([no libiberty 2.34 or later: backtraces show Rust's names mangled. Install
    libiberty-dev or binutils-devel.])])
  AC_SUBST([LIBIBERTY_LIBS])
])
