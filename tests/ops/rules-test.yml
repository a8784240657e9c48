# For `promtool test rules`: five controllers, each with one fate.
rule_files:
  - ../../contrib/prometheus/slurm-statecheck.rules.yml
tests:
  - interval: 1m
    input_series:
      - {series: 'slurm_statecheck_verdict{instance="well"}', values: 0x40}
      - {series: 'slurm_statecheck_last_run_timestamp_seconds{instance="well"}', values: 0+60x40}
      - {series: 'slurm_statecheck_verdict{instance="warned"}', values: 1x40}
      - {series: 'slurm_statecheck_verdict{instance="damaged"}', values: 2x40}
      - {series: 'slurm_statecheck_verdict{instance="hung"}', values: 3x40}
      - {series: 'slurm_statecheck_last_run_timestamp_seconds{instance="dead"}', values: 0x40}
    promql_expr_test:
      - expr: count by (alertname, instance) (ALERTS{alertstate="firing"})
        eval_time: 1m
        exp_samples:
          - {labels: '{alertname="SlurmStateCritical", instance="damaged"}', value: 1}
      - expr: count by (alertname, instance) (ALERTS{alertstate="firing"})
        eval_time: 35m
        exp_samples:
          - {labels: '{alertname="SlurmStateCritical", instance="damaged"}', value: 1}
          - {labels: '{alertname="SlurmStateWarning", instance="warned"}', value: 1}
          - {labels: '{alertname="SlurmStateUnknown", instance="hung"}', value: 1}
          - {labels: '{alertname="SlurmStateCheckStale", instance="dead"}', value: 1}
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 90m
        exp_samples:
          - {labels: '{alertname="SlurmStateCheckAbsent"}', value: 1}
