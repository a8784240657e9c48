# Input: each case, followed by its report, or by null if it was not run here. $rules: what
# list-rules prints. A report's finding is traced to its rule by code, outcome and version.
def version: split(".") | map(tonumber);
def kind: [.code, .effect];

[$rules | split("\n")[] | select(. != "") | split("\t")
    | {code: .[0], effect: .[1], first: .[2], last: .[3], outcome: .[4]}] as $rules
| [range(0; length; 2) as $i | .[$i] + {report: .[$i + 1]}] as $cases
| [$cases[] | select(.report) | kind as $kind
    | . + {outcomes: [.report.findings[] | select(kind == $kind).outcome]}] as $run
| [$cases[] | select(.report | not)] as $elsewhere
| [$rules[] | . as $rule | select(any($run[];
    .code == $rule.code and any(.outcomes[]; . == $rule.outcome)
    and (.target | version | . >= ($rule.first | version) and . <= ($rule.last | version))) | not)]
  as $unfired
| ($run[] | select(.outcomes == [])
    | "the case does not fire: \(.code) \(.effect) \(.target); it gives \([.report.findings[] | kind] | unique)"),
  ($unfired | group_by(kind)[] | (.[0] | kind) as $kind
    | select(length > ($elsewhere | map(select(kind == $kind)) | length))[]
    | "no case fires: \(.code) \(.effect) \(.first) to \(.last): \(.outcome)"),
  ($elsewhere | group_by(kind)[] | (.[0] | kind) as $kind
    | select(length > ($unfired | map(select(kind == $kind)) | length))[0]
    | "more cases than rules: \(.code) \(.effect) \(.target)")
