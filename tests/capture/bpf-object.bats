# Limits of older kernels that the kernel under the tests may not have.
load ../harness/common

@test "no chain of calls in the BPF programs needs more than the kernel's 512 bytes of stack" {
    local object=$BUILD_DIR/spank/layers/bpf/probes.bpf.o
    skip_unless "the BPF programs were not built" test -e "$object"
    run "$SOURCE_DIR/tests/capture/bpf-stack.py" "$object"
    assert_status 0
    assert_output_has " capture_process:"
    assert_equal "$(awk '$1 > 512' <<<"$output")" ""
}
