#!/usr/bin/env bats
# No test may be left out in silence because of the order in which packages were installed.

load common

# has_unit_tests BUILD-DIRECTORY
has_unit_tests() {
    grep -qx 'S\["HAVE_CHECK_TRUE"\]=""' "$1/config.status"
}

@test "this build has the unit tests" {
    skip_unless "the unit tests are left out, because Check is not installed" pkg-config --exists check
    has_unit_tests "$BUILD_DIR" ||
        fail "Check was installed after configure ran, so the unit tests are left out. Run contrib/run-tests."
}

@test "a build directory takes up the test tools that were installed after it was made" {
    skip_unless "Check is not installed" pkg-config --exists check
    skip_unless "the source tree is itself a build directory" test ! -e "$SOURCE_DIR/config.status"
    cd "$BATS_TEST_TMPDIR"
    install -D /dev/stdin bin/pkg-config <<END
#!/bin/sh
[ -e "$PWD/installed" ] || case "\$*" in *check*) exit 1 ;; esac
exec $(command -v pkg-config) "\$@"
END
    ln -s /bin/true bin/make
    PATH=$PWD/bin:$PATH "$SOURCE_DIR/contrib/build" build --without-slurm --prefix=/opt/kept
    run has_unit_tests build
    assert_status 1
    touch installed
    PATH=$PWD/bin:$PATH "$SOURCE_DIR/contrib/build" build
    has_unit_tests build
    grep -qx 'prefix = /opt/kept' build/Makefile
}
