# Alerts on what `slurm-crashlog summary --prometheus=FILE` writes. Run that every few minutes.
groups:
  - name: slurm-crashlog
    rules:
      - alert: SlurmCrashlogSuspectNode
        expr: slurm_crashlog_suspect_node_jobs > 0
        labels:
          severity: warning
        annotations:
          summary: "Different users' jobs crash on {{ $labels.node }} far more than elsewhere"
          description: "See: slurm-crashlog summary --nodelist={{ $labels.node }}"
      - alert: SlurmCrashlogCrashSurge
        expr: >-
          slurm_crashlog_crashed_jobs > 50 and
          slurm_crashlog_crashed_jobs > 5 * avg_over_time(slurm_crashlog_crashed_jobs[7d] offset 1d)
        for: 30m
        labels:
          severity: warning
        annotations:
          summary: "Five times as many jobs crash as is usual"
          description: "See: slurm-crashlog summary --starttime=now-1day"
      - alert: SlurmCrashlogStoreDamaged
        expr: slurm_crashlog_skipped_files > 0
        for: 1h
        labels:
          severity: info
        annotations:
          summary: "The crash store holds damaged or foreign files"
          description: "slurm-crashlog summary names them on stderr."
      - alert: SlurmCrashlogMetricsStale
        expr: time() - slurm_crashlog_last_run_timestamp_seconds > 3600
        labels:
          severity: warning
        annotations:
          summary: "The crash metrics have not been written for an hour"
          description: "The store may be out of reach, or the job that runs slurm-crashlog has stopped."
      # From `slurm-crashlog doctor --node-only --prometheus=FILE`, on each node.
      - alert: SlurmCrashlogLesserLayer
        expr: slurm_crashlog_node_lesser_layer_steps > 0
        labels:
          severity: warning
        annotations:
          summary: "Steps on {{ $labels.instance }} are watched less closely than slurmd's log says"
          description: "Run slurm-crashlog doctor there."
