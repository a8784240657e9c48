# For benchmarks. $scratch must name a directory; a command's last output is left in $scratch/output.
# shellcheck disable=SC2154

# summarize LABEL: reads lines of microseconds and kilobytes, and prints the median and the largest.
summarize() {
    sort -n | awk -v label="$1" '{ wall[NR] = $1; if ($2 > most) most = $2 }
        END { printf "%-48s %10.1f ms %7.1f MB\n", label, wall[int((NR + 1) / 2)] / 1000, most / 1000 }'
}

# measure LABEL RUNS COMMAND...: the median wall time, and the largest resident size.
measure() {
    local run start
    for ((run = 0; run < $2; run++)); do
        start=${EPOCHREALTIME//[.,]/}
        command time --format=%M --output="$scratch/memory" "${@:3}" >"$scratch/output"
        echo "$((${EPOCHREALTIME//[.,]/} - start)) $(<"$scratch/memory")"
    done | summarize "$1"
}
