# Reads lines of "baseline measurement". Prints both medians, and the median difference with its 95%
# confidence interval from order statistics, which a few disturbed runs do not move.

function insert(list, value,    i) {
    for (i = NR; i > 1 && list[i - 1] > value; i--)
        list[i] = list[i - 1]
    list[i] = value
}

function median(list) {
    return (list[int((NR + 1) / 2)] + list[int(NR / 2) + 1]) / 2
}

{
    insert(baselines, $1 + 0)
    insert(measurements, $2 + 0)
    insert(differences, $2 - $1)
}

END {
    low = int(NR / 2 - 0.98 * sqrt(NR))
    if (low < 1)
        low = 1
    printf "%-36s %6d %10.2f %10.2f %+8.2f [%+.2f, %+.2f]\n", label " (" unit ")", NR, median(baselines),
        median(measurements), median(differences), differences[low], differences[NR + 1 - low]
}
