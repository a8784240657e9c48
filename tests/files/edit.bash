# Edits of the state files other than job_state, by the offsets that `dump` gives.

# replace_field FILE FIELD LENGTH BYTES: puts BYTES, which may have printf's escapes, in the place
# of LENGTH bytes at the first field of that name.
replace_field() {
    local offset
    offset=$(slurm-statecheck dump "$1" | awk -v field="$2" '$1 ~ /^[0-9]+$/ && $2 == field { print $1; exit }')
    { head -c "${offset:?no field $2}" "$1" && printf '%b' "$4" && tail -c +$((offset + $3 + 1)) "$1"; } >"$1.edited"
    mv "$1.edited" "$1"
}

# set_trigger_resource FILE [TEXT]: of the first trigger. Without TEXT, it has none.
set_trigger_resource() {
    local old bytes='\0\0\0\0'
    old=$(slurm-statecheck dump --json "$1" | jq --raw-output '.triggers[0].resource')
    (($# == 1)) || printf -v bytes '\\0\\0\\0\\x%02x%s\\0' $((${#2} + 1)) "$2"
    replace_field "$1" resource $((${#old} + 5)) "$bytes"
}
