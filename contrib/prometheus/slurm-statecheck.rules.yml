# Alerts on the file that `slurm-statecheck --prometheus FILE` writes every five minutes.
groups:
  - name: slurm-statecheck
    rules:
      - alert: SlurmStateCritical
        expr: slurm_statecheck_verdict == 2
        labels:
          severity: critical
        annotations:
          summary: Do not restart or reconfigure slurmctld on {{ $labels.instance }}
          description: >-
            At its next start it would crash, refuse to start or lose jobs.
            Run slurm-statecheck there for the findings and their remedies.

      - alert: SlurmStateWarning
        expr: slurm_statecheck_verdict == 1
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: Something is wrong with slurmctld's state on {{ $labels.instance }}
          description: A restart would keep every job. Run slurm-statecheck there for the findings.

      - alert: SlurmStateUnknown
        expr: slurm_statecheck_verdict == 3
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: slurmctld's state on {{ $labels.instance }} cannot be checked
          description: >-
            Its file system may be hung, or Slurm may be newer than slurm-statecheck.

      - alert: SlurmStateCheckStale
        expr: time() - slurm_statecheck_last_run_timestamp_seconds > 20 * 60
        labels:
          severity: warning
        annotations:
          summary: The health check on {{ $labels.instance }} has stopped running
          description: Its last run was {{ $value | humanizeDuration }} ago. Look at cron or the timer.

      - alert: SlurmStateCheckAbsent
        expr: absent(slurm_statecheck_verdict)
        for: 30m
        labels:
          severity: warning
        annotations:
          summary: No controller reports the health of its state
          description: Look at node_exporter's textfile directory, and at --prometheus.
