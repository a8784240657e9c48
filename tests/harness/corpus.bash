# State saved by real controllers, which tests/data/README describes. Never write under $CORPUS.

# shellcheck source=common.bash
source "${BASH_SOURCE[0]%/*}/common.bash"

export CORPUS=$BUILD_DIR/tests/data/corpus EXTRAS=$BUILD_DIR/tests/data/extras
[[ -e $CORPUS.stamp ]] || fail "the corpus is not unpacked: run make test-data" || exit

# Prints the releases, oldest first.
corpus_releases() {
    local path
    for path in "$CORPUS"/*/; do
        path=${path%/}
        echo "${path##*/}"
    done
}

# corpus_case RELEASE[/PROFILE] CASE DIR: makes DIR a writable copy of state/ and the *.conf files,
# in place of what was there. CASE is "healthy", a name under damaged/, or a name in edits.txt.
corpus_case() {
    local from=$CORPUS/$1 name edit
    [[ $1 == */* ]] || from+=/basic
    rm -rf "$3" && mkdir -p "$3" && cp -R "$from/state" "$from"/*.conf "$3" || return
    [[ $2 != healthy ]] || return 0
    if [[ -e $from/damaged/$2.job_state ]]; then
        cp "$from/damaged/$2.job_state" "$3/state/job_state"
        return
    fi
    while IFS='|' read -r name edit; do
        [[ $name == "$2" ]] || continue
        (cd "$3" && eval "$edit")
        return
    done <"$CORPUS/edits.txt"
    fail "the corpus has no case $2 in $1"
}

# corpus_spoiled_job RELEASE CASE: prints the id of the job that a case under damaged/ spoils.
corpus_spoiled_job() {
    awk -v name="$2" '$1 == name { print $2 }' "$CORPUS/$1/basic/damaged/targets.txt"
}

# extras_case RELEASE/PROFILE DIR: the same as corpus_case, for a healthy state of $EXTRAS.
extras_case() {
    CORPUS=$EXTRAS corpus_case "$1" healthy "$2"
}
