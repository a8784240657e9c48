# States with every feature that the corpus lacks: no alarm, and the controller's own account.
# shellcheck disable=SC2154 # bats' `run` sets $output

load ../harness/corpus

# dump FOLDER FILE JQ-FILTER
dump() {
    slurm-statecheck dump --json --file "$2" "$1/state" | jq --raw-output "$3" | sort
}

# fields FILE KEY...: those values of each line of `scontrol --oneliner`, sorted.
fields() {
    LC_ALL=C awk -v keys="${*:2}" 'BEGIN { count = split(keys, key) }
        index($0, key[1] "=") == 1 {
            delete value
            for (i = NF; i > 0; i--) { split($i, pair, "="); value[pair[1]] = pair[2] }
            for (i = 1; i <= count; i++) printf "%s%s", value[key[i]], i < count ? " " : "\n"
        }' "$1" | sort
}

@test "no state raises a finding, with its slurm.conf or without" {
    for folder in "$EXTRAS"/*/*; do
        echo "$folder"
        run slurm-statecheck --json --conf "$folder/slurm.conf" --target "$(<"$folder/version.txt")" "$folder/state"
        assert_output_has '"findings": []'
        run slurm-statecheck --json "$folder/state"
        assert_output_has '"findings": []'
    done
}

@test "the jobs are those of squeue" {
    for folder in "$EXTRAS"/*/*; do
        echo "$folder"
        # squeue shows these flags in place of the state.
        assert_equal "$(dump "$folder" job_state '.jobs[] | [.job_id,
                ((.state_flags[] | select(test("COMPLETING|CONFIGURING|REVOKED"))) // .state),
                .user_id] | join("|")')" "$(cut -d'|' -f1,3,5 "$folder/squeue.txt" | sort)"
    done
}

@test "the nodes, partitions, reservations and triggers are those of scontrol and strigger" {
    for folder in "$EXTRAS"/*/features; do
        echo "$folder"
        # Some releases hide cloud nodes that are off.
        assert_equal "$(dump "$folder" node_state '.nodes[] | "\(.name) \(.cpus)"' | grep -v '^cloud\|^made')" \
            "$(fields "$folder/scontrol-nodes.txt" NodeName CPUTot | grep -v '^cloud\|^made')"
        assert_equal "$(dump "$folder" part_state '.partitions[] | "\(.name) \(.priority_tier)"')" \
            "$(fields "$folder/scontrol-partitions.txt" PartitionName PriorityTier)"
        assert_equal "$(dump "$folder" resv_state '.reservations[] | "\(.name) \(.node_count) \(.users // "(null)")"')" \
            "$(fields "$folder/scontrol-reservations.txt" ReservationName NodeCnt Users)"
        # The trigger on a reconfiguration, event 32, may have fired between the listing and the stop.
        assert_equal "$(dump "$folder" trigger_state '.triggers[] | select(.events != 32) | "\(.id) \(.resource // "*")"')" \
            "$(awk '$4 != "reconfig" { print $1, $3 }' "$folder/strigger.txt" | sort)"
    done
}

@test "the accounting files hold what sacctmgr was told" {
    for folder in "$EXTRAS"/*/accounting; do
        echo "$folder"
        assert_equal "$(dump "$folder" assoc_mgr_state '.lists[] |
                (.qos[]? | select(.name == "low") | "qos \(.usage_factor) \(.max_wall_per_job)"),
                (.resources[]? | "licence \(.name) \(.count) \(.own_share.allowed)"),
                (.users[]? | select(.name == "alice") | "user \(.user_id) \(.coordinates[].name)"),
                (.wckeys[]? | select(.user == "bob" and .is_default == 1) | "wckey \(.name)"),
                (.associations[]? | select(.partition) | "association \(.user) \(.max_jobs)")' | xargs)" \
            "association bob 1 licence nastran 100 50 qos 0.5 600 user 64101 physics wckey cell"
        assert_equal "$(dump "$folder" last_tres '.tres[] | select(.name == "gpu") | .count')" 8
        assert_equal "$(dump "$folder" dbd.messages '.messages | length > 2')" true
        assert_equal "$(dump "$folder" clustername '.name | split("|")[0]')" test
    done
}

@test "fed_mgr_state holds the siblings, their shared jobs and their dependencies" {
    for folder in "$EXTRAS"/*/federation; do
        echo "$folder"
        run slurm-statecheck dump --json --file fed_mgr_state "$folder/state"
        assert_json '.federation | [.name, (.clusters | map(.name) | sort)[]] | join(" ")' "grid peer test"
        assert_json '.work[0].shared_jobs | length > 0' true
        [[ $folder =~ /(18.08|19.05|23.02)/federation$ ]] || assert_json '.work[0].dependent_jobs[0].name' waits-for-us
    done
}

@test "--redact leaves out users' text" {
    for file in resv_state assoc_mgr_state dbd.messages; do
        run slurm-statecheck dump --redact --json --file "$file" "$EXTRAS/24.11/accounting/state"
        assert_status 0
        refute_output_has alice
        refute_output_has biology
    done
}
