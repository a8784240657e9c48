# What the tests of Python's frames share.
# shellcheck disable=SC2154 # bats' `run` sets $output

# shellcheck source=jobs.bash
source "${BASH_SOURCE[0]%/*}/jobs.bash"

# faulthandler escapes what is not ASCII. It stops after 100 frames, and from 3.13 at the hidden frame
# under a constructor.
AS_FAULTHANDLER='
import json, re, sys
frames = json.load(sys.stdin)["crashes"][0]["script_frames"]
lines = ["  File \"{file}\", line {line} in {function}".format(**frame) for frame in frames]
lines = [line.encode("ascii", "backslashreplace").decode() for line in lines]
expected = open(sys.argv[1]).read().splitlines()
is_cut = len(expected) > 100 or not expected[-1].startswith("  File ")
expected = [line for line in expected if re.match("  File .*, line [0-9]", line)]
if not expected or expected != (lines[:len(expected)] if is_cut else lines):
    sys.exit("\n".join(["expected:"] + expected + ["got:"] + lines))
'

# python_fails PYTHON MODE: the record's script frames are those that faulthandler printed.
python_fails() {
    [[ -e $WORK/fail.py ]] || install -m 644 "$SAMPLES/fail.py" "$WORK"
    step "$1" fail.py "$2"
    assert_json '.crashes | length' 1
    /usr/bin/python3 -I -c "$AS_FAULTHANDLER" "$WORK/expected" <<<"$output"
    assert_crash .script_note null
}

# python_is_killed PYTHON MODE: the kernel's OOM killer ends it, at the line that allocates.
python_is_killed() {
    [[ -e $WORK/fail.py ]] || install -m 644 "$SAMPLES/fail.py" "$WORK"
    step --mem=60 "$1" fail.py "$2"
    assert_crash '[.cause, (.script_frames[0] | .function, .line)]' \
        "[\"out-of-memory\",\"grow\",$(marked_line fail.py GROW)]"
}
