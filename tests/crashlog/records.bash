# Stores of made-up crashes, for tests of slurm-crashlog that need no cluster.

# shellcheck source=../harness/common.bash
source "${BASH_SOURCE[0]%/*}/../harness/common.bash"

records_setup() {
    STORE=$BATS_TEST_TMPDIR/store SPOOL=$BATS_TEST_TMPDIR/spool NOW=$EPOCHSECONDS
    export SLURM_CONF=$BATS_TEST_TMPDIR/slurm.conf
    touch "$SLURM_CONF"
    echo "optional /somewhere/crashlog.so dir=$STORE spool=$SPOOL owner=$EUID" \
        >"$BATS_TEST_TMPDIR/plugstack.conf"
}

# records FILTER: a record for each object that the jq filter gives, with the rest filled in.
# `age` is in seconds, and `stack` lists functions, innermost first.
records() {
    jq --null-input --compact-output --argjson now "$NOW" --argjson uid "$EUID" \
        --arg host "$HOSTNAME" --arg tmp "$BATS_TEST_TMPDIR" "($1)"' | {
            schema_version: 1, time_us: (($now - (.age // 60)) * 1000000 + (.rank // 0)), job_id: 1,
            step_id: "0", user_id: $uid, node: "cn1", host: $host, rank: 0, pid: 100, layer: "bpf",
            executable: "/opt/heat", signal: "SIGSEGV", cause: "null-pointer", signature: "aaaa",
            frames: [.stack[]? | {function: ., module: "/opt/heat"}]
        } + .'
}

# put FILTER [--spool-only]
put() {
    records "$1" | "$BUILD_DIR/tests/crashlog/put-records" "${@:2}" dir="$STORE" spool="$SPOOL" owner="$EUID"
}

# listed FIELDS OPTION...: the rows of `list`, on one line.
listed() {
    slurm-crashlog list --noheader --parsable2 --format="$1" "${@:2}" | paste -sd' '
}

# file_of JOB: the file of the job's one record.
file_of() {
    find "$STORE" -name "$1.$1.*.json"
}

# conforms FILE...: each holds a record that fits the schema, and has no member that it leaves out.
conforms() {
    local file instances=()
    for file; do
        instances+=(--instance "$file")
    done
    jq 'walk(if type == "object" and has("properties") then .additionalProperties = false else . end)' \
        "$SOURCE_DIR/docs/crash-record.schema.json" >"$BATS_TEST_TMPDIR/strict.json"
    /usr/bin/python3 -W ignore -m jsonschema "${instances[@]}" "$BATS_TEST_TMPDIR/strict.json"
}

needs_jsonschema() {
    skip_unless "python3-jsonschema is not installed" /usr/bin/python3 -c 'import jsonschema'
}
