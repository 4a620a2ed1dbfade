# For `promtool test rules`. The customizer's chart and the binder's have every shared alert, and one of their own.
rule_files: [customizer-operator.yaml, binder.yaml]
tests:
  - name: a healthy leader beside a standby with a full queue raises nothing
    interval: 1m
    input_series:
      - {series: 'leader_election_master_status{namespace="gpu", job="customizer-operator-metrics", instance="a"}', values: 1x30}
      - {series: 'leader_election_master_status{namespace="gpu", job="customizer-operator-metrics", instance="b"}', values: 0x30}
      - {series: 'workqueue_depth{namespace="gpu", job="customizer-operator-metrics", instance="b"}', values: 500x30}
      - {series: 'controller_runtime_reconcile_total{namespace="gpu", job="customizer-operator-metrics"}', values: 0+10x30}
      - {series: 'controller_runtime_reconcile_errors_total{namespace="gpu", job="customizer-operator-metrics"}', values: 0+1x30}
      - {series: 'rest_client_requests_total{namespace="gpu", job="customizer-operator-metrics", code="200"}', values: 0+9x30}
      - {series: 'rest_client_requests_total{namespace="gpu", job="customizer-operator-metrics", code="409"}', values: 0+9x30}
      - {series: 'nemo_customizer_status_total{namespace="gpu", job="customizer-operator-metrics", status="Failed"}', values: 0x30}
    promql_expr_test:
      - {expr: 'ALERTS{job="customizer-operator-metrics"}', eval_time: 30m, exp_samples: []}

  - name: standbys alone are not working
    interval: 1m
    input_series:
      - {series: 'leader_election_master_status{namespace="gpu", job="customizer-operator-metrics"}', values: 0x30}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing", job="customizer-operator-metrics"})
        eval_time: 6m
        exp_samples: [{labels: '{alertname="GpuControllerNotWorking"}', value: 1}]

  - name: a leader in trouble raises the rest
    interval: 1m
    input_series:
      - {series: 'leader_election_master_status{namespace="gpu", job="customizer-operator-metrics", instance="a"}', values: 1x30}
      - {series: 'workqueue_depth{namespace="gpu", job="customizer-operator-metrics", instance="a"}', values: 500x30}
      - {series: 'controller_runtime_reconcile_total{namespace="gpu", job="customizer-operator-metrics"}', values: 0+10x30}
      - {series: 'controller_runtime_reconcile_errors_total{namespace="gpu", job="customizer-operator-metrics"}', values: 0+9x30}
      - {series: 'rest_client_requests_total{namespace="gpu", job="customizer-operator-metrics", code="403"}', values: 0+9x30}
      - {series: 'nemo_customizer_status_total{namespace="gpu", job="customizer-operator-metrics", status="Failed"}', values: 1x30}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing", job="customizer-operator-metrics"})
        eval_time: 30m
        exp_samples:
          - {labels: '{alertname="GpuControllerPassesFailing"}', value: 1}
          - {labels: '{alertname="GpuControllerBacklog"}', value: 1}
          - {labels: '{alertname="GpuControllerRequestsFailing"}', value: 1}
          - {labels: '{alertname="NemoCustomizerFailed"}', value: 1}

  - name: a GPU that is held again soon raises nothing, and one that is not does
    interval: 1m
    input_series:
      - {series: 'leader_election_master_status{namespace="gpu", job="binder-metrics"}', values: 1x30}
      - {series: 'binder_gpus_not_held{namespace="gpu", job="binder-metrics"}', values: 1x5 0x5 1x20}
    promql_expr_test:
      - {expr: 'ALERTS{alertstate="firing", job="binder-metrics"}', eval_time: 15m, exp_samples: []}
      - expr: count by (alertname) (ALERTS{alertstate="firing", job="binder-metrics"})
        eval_time: 30m
        exp_samples: [{labels: '{alertname="SharedGpuNotHeld"}', value: 1}]
