rule_files: [../../contrib/prometheus/slurm-crashlog.rules.yml]
evaluation_interval: 5m
tests:
  - interval: 5m
    input_series:
      - series: 'slurm_crashlog_suspect_node_jobs{node="cn3"}'
        values: "10x3"
      - series: slurm_crashlog_crashed_jobs
        values: "20x400 500x20"
      - series: slurm_crashlog_skipped_files
        values: "0x100 1x30"
      - series: slurm_crashlog_last_run_timestamp_seconds
        values: "0+300x420 126000x20"
      - series: slurm_crashlog_node_lesser_layer_steps
        values: "0x200 1x10 0x10"
    promql_expr_test:
      - &firing
        expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 10m
        exp_samples: [{labels: '{alertname="SlurmCrashlogSuspectNode"}', value: 1}]
      - <<: *firing
        eval_time: 2h
        exp_samples: []
      - <<: *firing
        eval_time: 10h
        exp_samples: [{labels: '{alertname="SlurmCrashlogStoreDamaged"}', value: 1}]
      - <<: *firing
        eval_time: 17h
        exp_samples: [{labels: '{alertname="SlurmCrashlogLesserLayer"}', value: 1}]
      - <<: *firing
        eval_time: 34h30m
        exp_samples: [{labels: '{alertname="SlurmCrashlogCrashSurge"}', value: 1}]
      - <<: *firing
        eval_time: 36h30m
        exp_samples: [{labels: '{alertname="SlurmCrashlogMetricsStale"}', value: 1}]
