# Which release crashlog.so claims to be built for. A program with Slurm's one function loads it.
load ../harness/common

setup() {
    skip_unless "crashlog.so was not built" test -e "$BUILD_DIR/crashlog.so"
    cc -rdynamic -x c -o "$BATS_FILE_TMPDIR/load" - -ldl <<'END'
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
long slurm_api_version(void) { return atol(getenv("API")) << 16; }
int main(int argc, char **argv)
{
    const unsigned *version = dlsym(dlopen(argv[1], RTLD_LAZY), "plugin_version");
    printf("%u.%02u\n", *version >> 16, *version >> 8 & 0xff);
}
END
}

claimed() {
    API=$1 "$BATS_FILE_TMPDIR/load" "$BUILD_DIR/crashlog.so"
}

@test "it claims a release that it knows, and for any other the one that it was built with" {
    assert_equal "$(claimed 36) $(claimed 41) $(claimed 46)" "20.11 24.05 26.11"
    local built
    built=$(claimed 0)
    assert_equal "$(claimed 35) $(claimed 47) $(claimed 255)" "$built $built $built"
}

@test "it takes nothing from Slurm but SPANK's functions and the log" {
    run nm --dynamic --undefined-only --format=just-symbols "$BUILD_DIR/crashlog.so"
    assert_output_has spank_get_item
    assert_equal "$(grep -vE '@|^_|^spank_|^slurm_(info|error|verbose|debug2?|spank_log)$' <<<"$output")" ""
}
