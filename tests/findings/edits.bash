# The commands that a line of cases/ may use, besides the shell's. They run in a copy of the
# target's healthy `basic` folder of the corpus, which holds state/ and slurm.conf.
# shellcheck disable=SC2034,SC2154 # rules.bats reads $options, and sets $CANNOT_RUN

# shellcheck source=../files/edit.bash
source "${BASH_SOURCE[0]%/*}/../files/edit.bash"
# shellcheck source=../accounting/recorded.bash
source "${BASH_SOURCE[0]%/*}/../accounting/recorded.bash"

# from RELEASE[/PROFILE]: starts from another state of the corpus or of the extras.
from() {
    folder=$CORPUS/$1
    [[ $1 == */* ]] || folder+=/basic
    [[ -d $folder ]] || folder=$EXTRAS/$1
    rm -rf ./* && cp -R "$folder/state" "$folder"/*.conf .
}

# measured CASE: a case of outcomes.tsv, for which a real controller's outcome is known.
measured() {
    if [[ -e $folder/damaged/$1.job_state ]]; then
        cp "$folder/damaged/$1.job_state" state/job_state
    else
        grep -q "^$1|" "$CORPUS/edits.txt" && eval "$(sed -n "s/^$1|//p" "$CORPUS/edits.txt")"
    fi
}

# job NAME|ID PATH CHANGE...: changes a job's record. tests/differential/mutate.c lists the changes.
job() {
    local id name
    while IFS='|' read -r id _ _ _ _ _ name; do
        [[ $1 != "$id" && $1 != "$name" ]] || break
    done <"$folder/squeue.txt"
    "$BUILD_DIR/tests/differential/mutate" state/job_state state/job_state "$id" "${@:2}"
}

# overwrite FILE OFFSET BYTES: BYTES may have printf's escapes.
overwrite() {
    printf '%b' "$3" | dd of="$1" bs=1 seek="$2" conv=notrunc status=none
}

# conf KEY=VALUE...: puts each in the place of that key's line in slurm.conf. KEY= only removes it.
conf() {
    local line
    for line; do
        sed -i "/^${line%%=*}=/d" slurm.conf
        [[ $line == *= ]] || echo "$line" >>slurm.conf
    done
}

# with OPTION...: more options for the check.
with() {
    options+=("$@")
}

# As if slurmctld were started with -i.
ignoring_errors() {
    with --slurmctld-options=-i
}

# Makes the copy the StateSaveLocation of a SlurmUser who is not root.
live() {
    local user=$EUID
    ((EUID)) || user=nobody
    conf StateSaveLocation="$PWD/state" SlurmctldPidFile="$PWD/pid" AuthType=auth/none \
        SlurmUser="$(id -un "$user")"
    chmod 700 state && chown -R "$user" state
}

# The health check has seen the state as it is now.
watched() {
    with --memory memory --snapshot-dir snapshots
    slurm-statecheck watch --conf slurm.conf --memory memory --snapshot-dir snapshots >/dev/null
    [[ -s memory ]]
}

# Moves the live state to a directory for temporary files.
move_to_tmp() {
    mv state "$TEMPORARY" && ln -s "$TEMPORARY/state" state
}

# asking RELEASE [VERSION]: that release's site with accounting, whose slurmdbd is asked.
asking() {
    from "$1/accounting" && with_slurmdbd "${2:-$1.0}" && with --slurmdbd
}

# needs COMMAND...: unless COMMAND succeeds, this machine cannot run the case. In CI that fails.
needs() {
    "$@" >/dev/null 2>&1 || exit "$CANNOT_RUN"
}

has_munge() {
    grep -q 'define HAVE_LIBMUNGE 1' "$BUILD_DIR/config.h"
}
