# Input: `dump --json`. $shown: the controller's `scontrol show job`. Prints each disagreement.

def time: if . == 0 then null else todate | rtrimstr("Z") end;
def first_word: if . then split(" ")[0] else null end;
def status: "\(. / 256 | floor % 256):\(. % 128)";

# What scontrol should say of a job; null where it may say anything.
def expected: {
  JobName: .name, UserId: "\(.user_name // "root")(\(.user_id))", Priority: .priority,
  Partition: .partition, Requeue: .details.requeue, Restarts: .restart_cnt,
  BatchFlag: ([.batch_flag, 1] | min), ExitCode: (.exit_code | status),
  SubmitTime: (.details.submit_time | time), WorkDir: .details.work_dir,
  Command: .details.argv[0], Comment: (.comment | first_word), Licenses: .licenses,
  Features: .details.features, ExcNodeList: .details.exc_nodes, Nice: (.details.nice - 2147483648),
  ArrayJobId: (if .array_job_id > 0 then .array_job_id else null end),
} + if .state == "RUNNING" then {
  NodeList: .nodes, NumNodes: .resources.nhosts, NumCPUs: .total_cpus,
  StartTime: (.start_time | time), BatchHost: .batch_host,
} else {} end;

([$shown | split("\n")[] | select(length > 0)
  | [splits(" +") | capture("^(?<key>[^=]+)=(?<value>.*)")] | reverse | from_entries]
 | INDEX(.JobId)) as $jobs
| if ($jobs | length) != (.jobs | length) then "the counts of jobs differ" else empty end,
  (.jobs[] | .job_id as $id | expected | to_entries[] | select(.value != null)
   | $jobs["\($id)"][.key] as $said | select($said != "\(.value)")
   | "job \($id): \(.key) is \(.value), but scontrol says \($said)")
