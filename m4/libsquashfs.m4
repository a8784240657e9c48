# TRIAGE_LIBSQUASHFS: finds the library that reads a container's image. Sets LIBSQUASHFS_CFLAGS,
# LIBSQUASHFS_LIBS and HAVE_LIBSQUASHFS.
AC_DEFUN([TRIAGE_LIBSQUASHFS], [
  PKG_CHECK_MODULES([LIBSQUASHFS], [libsquashfs1 >= 1.1],
    [AC_DEFINE([HAVE_LIBSQUASHFS], [1], [Define if libsquashfs is there.])],
    [TRIAGE_LOSS([no libsquashfs 1.1 or later: a crash in an Apptainer image often has no backtrace.
    Install libsquashfs-dev or squashfs-tools-ng-devel.])])
  AM_CONDITIONAL([HAVE_LIBSQUASHFS], [test -n "$LIBSQUASHFS_LIBS"])
])
