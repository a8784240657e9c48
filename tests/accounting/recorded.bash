# A sacctmgr that repeats stored answers, for tests without a database. The answers have the form
# of the real ones, and match the `accounting` states of the extras. slurmdbd.live.bats has the
# real programs.

# with_slurmdbd VERSION: puts that sacctmgr first in PATH. Its answers are the files in ./answers,
# named for what is shown. NAME.err is printed as errors, and NAME.status is the exit status.
with_slurmdbd() {
    mkdir -p answers
    cat >answers/sacctmgr <<'END'
#!/bin/sh
cd "${0%/*}" && echo "$SLURM_CONF $*" >>asked
[ ! -e "$5.err" ] || cat "$5.err" >&2
[ ! -e "$5" ] || cat "$5"
[ ! -e "$5.status" ] || exit "$(cat "$5.status")"
END
    chmod +x answers/sacctmgr
    PATH=$PWD/answers:$PATH
    printf '%s\n' "SLURM_VERSION          = $1" "" "SlurmDBD configuration:" \
        "SLURMDBD_VERSION       = $1" >answers/config
    echo 10752 >answers/clusters
    printf '%s\n' '1|normal' '2|low' '3|urgent' >answers/qos
    printf '%s\n' '1|root||normal' '2|root|root|normal' '3|science||normal' '5|biology||normal' \
        '6|biology|alice|low,normal,urgent' '8|biology|bob|low,normal' '4|physics||normal' \
        '7|physics|alice|low,normal,urgent' '9|physics|bob|normal' >answers/associations
    # This host need not know bob, for whom a reservation was made.
    LC_ALL=C sed -i 's/bob/,,,/' state/resv_state
}

# slurmdbd_fails WORDS: as `sacctmgr show config` does when it cannot connect. It exits with 0.
slurmdbd_fails() {
    sed -i /^SLURMDBD_VERSION/d answers/config
    printf 'sacctmgr: error: %s\n' "$@" >answers/config.err
}

slurmdbd_is_down() {
    slurmdbd_fails "Sending PersistInit msg: Connection refused"
}

# reserve_for FIELD NAMES: gives the first reservation these users or QOS, of which it had none.
reserve_for() {
    replace_field state/resv_state "$1" 4 "$(printf '\\0\\0\\0\\x%02x%s\\0' $((${#2} + 1)) "$2")"
}
