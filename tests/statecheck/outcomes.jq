# Input: for each row of outcomes.tsv, an object with its columns, then the check's report.
# Prints each way in which a report disagrees with what the real controller did.

def ids: [split(",")[] | split(">")[0] | tonumber];

. as $all | range(0; length; 2) | $all[.] as $row | $all[. + 1] as $report
| ($row.changed | ids) as $changed
| [$report.findings[] | select(.severity != "note") | .job_id // empty] as $named
| ($changed + ($row.gone | ids) + ($row.spoiled | ids)) as $harmed
| ($row.allowed | ids) as $allowed
| (
    (select($allowed | index($row.status) | not) | "exit \($row.status), not \($row.allowed)"),
    ($changed - $named | select(length > 0) | "does not name \(.)"),
    # Where the controller did not come up, nothing was measured of single jobs.
    (select($row.when != "startup" or $row.spoiled != "")
     | $named - $harmed | select(length > 0) | "names unharmed jobs \(.)")
  )
| "\($row.name): \(.)"
