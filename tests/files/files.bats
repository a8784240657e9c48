# The checks of the files other than job_state, on state that real controllers saved.
# shellcheck disable=SC2154 # bats' `run` sets $output and $status

load ../harness/corpus
load edit

setup() {
    case=$BATS_TEST_TMPDIR/case
    state=$case/state
}

check() {
    run slurm-statecheck --json --conf "$case/slurm.conf" "$@" "$state"
}

# assert_found CODE:EFFECT...
assert_found() {
    assert_json '[.findings[] | .code + ":" + .effect] | join(" ")' "$*"
}

@test "each cut file of outcomes.tsv gets the measured outcome" {
    local rows=0
    while IFS=$'\t' read -r release _ name controller allowed outcome _; do
        [[ $name =~ ^(node|resv|trigger|part)-state-cut$|^config-lite-cut$ ]] || continue
        echo "$release $name"
        corpus_case "$release" "$name" "$case"
        check --target "$controller"
        [[ ,$allowed, == *,$status,* ]]
        case $outcome in
        crash) assert_output_has '"crashes"' ;;
        fatal) assert_output_has '"refuses-to-start"' ;;
        starts) assert_status 1 ;;
        esac
        rows=$((rows + 1))
    done <"$CORPUS/outcomes.tsv"
    assert_equal "$rows" 65
}

@test "each row of upgrades.tsv agrees" {
    local rows=0
    while IFS=$'\t' read -r saved_by loaded_by outcome _; do
        echo "$saved_by to $loaded_by"
        run slurm-statecheck --json --target "$loaded_by" "$CORPUS/$saved_by/basic/state"
        if [[ $outcome == starts ]]; then
            assert_status 0
        else
            assert_status 2
            [[ $saved_by < $loaded_by ]] && code="state-too-old" || code="state-too-new"
            assert_output_has "\"$code\""
        fi
        rows=$((rows + 1))
    done < <(tail -n +2 "$CORPUS/upgrades.tsv")
    assert_equal "$rows" 156
}

@test "a jump that is too far names the releases to pass through" {
    run slurm-statecheck --json --target 26.05 "$CORPUS/18.08/basic/state"
    assert_output_has "Slurm 26.05 reads only state from 24.11 or later, but 18.08 saved job_state, node_state"
    assert_output_has "Upgrade through 20.02, then 21.08, then 23.02, then 24.11 first."
}

@test "the last_config_lite of a failed upgrade stops the old release, and -i loses no job" {
    corpus_case 22.05 healthy "$case"
    cp "$CORPUS/24.05/basic/state/last_config_lite" "$state"
    check
    assert_found state-too-new:refuses-to-start
    assert_output_has "a later release (24.05) saved: last_config_lite."
    check --slurmctld-options=-i
    assert_status 1
}

@test "a damaged file is named with its offset and field, and its spare copies are judged" {
    corpus_case 22.05 trigger-state-cut "$case"
    head -c 30 "$state/trigger_state" >"$state/trigger_state.new"
    check
    assert_found state-file-damaged:refuses-to-start
    assert_output_has "trigger_state, offset 69, field program"
    assert_output_has "trigger_state.new is not usable. trigger_state.old is whole"
}

@test "the .old copy is loaded through 24.11, damage and all, and never after" {
    corpus_case 24.11 healthy "$case"
    : >"$state/node_state"
    check --target 24.11.7
    assert_status 1
    assert_output_has "loads the .old copy"
    truncate --size=-2 "$state/node_state.old"
    check --target 24.11.7
    assert_status 2
    assert_json '.findings[0].file' node_state.old
    check --target 25.05.8
    assert_status 1
    refute_output_has "loads the .old copy"
}

@test "from 25.05 a cluster that slurmdbd knows must have its files" {
    extras_case 25.05/accounting "$case"
    rm -f "$state"/trigger_state*
    check
    assert_found state-file-missing:refuses-to-start
    extras_case 24.11/accounting "$case"
    rm -f "$state"/trigger_state*
    check
    assert_status 0
}

@test "through 19.05 a site without slurmdbd must have last_tres" {
    corpus_case 19.05 healthy "$case"
    rm -f "$state"/last_tres*
    check --slurmctld-options=-i
    assert_found state-file-missing:refuses-to-start
    sed -i /^FastSchedule/d "$case/slurm.conf"
    check --target 20.02.7
    assert_status 0
}

@test "damage that slurmctld survives, or meets only with slurmdbd down, is a warning" {
    for file in assoc_mgr_state last_tres dbd.messages heartbeat fed_mgr_state; do
        extras_case 22.05/accounting "$case"
        truncate --size=-3 "$state/$file"
        check
        assert_status 1
        assert_json '[.findings[].file] | join(" ")' "$file"
    done
    truncate --size=-3 "$state/assoc_usage"
    check
    assert_status 2
}

@test "an empty dbd.messages is what a clean stop leaves" {
    extras_case 22.05/accounting "$case"
    : >"$state/dbd.messages"
    check
    assert_status 0
    run slurm-statecheck dump --json --file dbd.messages "$state"
    assert_status 0
    assert_json .messages '[]'
}

@test "without a slurm.conf, last_config_lite tells whether fed_mgr_state is read" {
    extras_case 23.11/federation "$case"
    truncate --size=40 "$state/fed_mgr_state"
    run slurm-statecheck "$state"
    assert_status 2
    corpus_case 23.02 healthy "$case"
    truncate --size=5 "$state/fed_mgr_state"
    run slurm-statecheck "$state"
    assert_status 1
}

@test "a FIFO, a directory or a foreign file in a file's place is named" {
    corpus_case 25.11 healthy "$case"
    rm "$state"/{resv_state,qos_usage}
    mkfifo "$state/resv_state"
    mkdir "$state/qos_usage"
    cp "$case/slurm.conf" "$state/trigger_state"
    check
    assert_json '[.findings[] | .file + ":" + .code] | sort | join(" ")' \
        "qos_usage:state-file-missing resv_state:state-file-blocks trigger_state:state-file-damaged"
}

@test "a NodeSet with a dynamic node's name stops the start from 24.11" {
    extras_case 24.05/features "$case"
    echo 'NodeSet=joined Nodes=cn1' >>"$case/slurm.conf"
    check --target 24.05.8
    refute_output_has node-named-like-nodeset
    check --target 24.11.7
    assert_output_has "Node joined has the name of the NodeSet"
    assert_status 2
}

@test "a lone file is told by its content, and checked" {
    for kind in node_state part_state resv_state trigger_state last_tres assoc_mgr_state; do
        cp "$EXTRAS/24.11/accounting/state/$kind" "$BATS_TEST_TMPDIR/attachment"
        [[ $kind != trigger_state ]] || cp "$CORPUS/24.11/basic/state/$kind" "$BATS_TEST_TMPDIR/attachment"
        run slurm-statecheck dump --json "$BATS_TEST_TMPDIR/attachment"
        assert_json .kind "$kind"
        run slurm-statecheck "$BATS_TEST_TMPDIR/attachment"
        assert_status 0
    done
}

@test "from 26.05 a trigger may name its job by SLUID" {
    extras_case 26.05/features "$case"
    local sluid
    sluid=$(grep -aoPm1 'SLUID=\K\w+' "$EXTRAS"/26.05/features/scontrol-job*.txt | head -1)
    set_trigger_resource "$state/trigger_state" "${sluid,,}"
    check
    assert_found ""
    set_trigger_resource "$state/trigger_state" "${sluid%?}Z"
    check
    assert_found trigger-job-gone:refuses-to-start
}
