# For "promtool test rules". Each alert fires where it should, and only there.
rule_files: [../../contribs/monitoring/alerts.yml]
tests:
  - name: figures that stop coming
    interval: 1m
    input_series:
      - {series: coppice_status_timestamp_seconds, values: 0+60x20 1200x20}
    alert_rule_test:
      - {alertname: CoppiceMetricsStale, eval_time: 20m}
      - alertname: CoppiceMetricsStale
        eval_time: 35m
        exp_alerts: &stale
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: Coppice's metrics are old or missing; check slurmctld and coppice-metrics.timer.

  - name: no figures at all
    interval: 1m
    alert_rule_test:
      - {alertname: CoppiceMetricsStale, eval_time: 10m, exp_alerts: *stale}

  - name: a disk that fills up
    interval: 1m
    input_series:
      - {series: coppice_totals_unsaved, values: 0x10 1x20}
    alert_rule_test:
      - {alertname: CoppiceTotalsUnsaved, eval_time: 15m}
      - alertname: CoppiceTotalsUnsaved
        eval_time: 25m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: Coppice cannot write its totals; see slurmctld's log, and StateSaveLocation.

  - name: a file that breaks
    interval: 1m
    input_series:
      - {series: coppice_policy_errors, values: 0x10 2x10}
    alert_rule_test:
      - {alertname: CoppicePolicyDoesNotLoad, eval_time: 10m}
      - alertname: CoppicePolicyDoesNotLoad
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: coppice.conf does not load, and the last good policy stands in; run coppice check.

  - name: no preemption is a fault only in Mode=Reclaim
    interval: 1m
    input_series:
      - {series: 'coppice_policy_info{instance="a",mode="Reclaim"}', values: 1x20}
      - {series: 'coppice_policy_info{instance="b",mode="Limit"}', values: 1x20}
      - {series: 'coppice_policy_info{instance="c",mode="Reclaim"}', values: 1x20}
      - {series: 'coppice_preemption_enabled{instance="a"}', values: 0x20}
      - {series: 'coppice_preemption_enabled{instance="b"}', values: 0x20}
      - {series: 'coppice_preemption_enabled{instance="c"}', values: 1x20}
    alert_rule_test:
      - alertname: CoppicePreemptionNotInForce
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, instance: a}
            exp_annotations:
              summary: Mode is Reclaim, but slurm.conf lacks PreemptType=preempt/coppice.

  - name: a claim that waits is told of once, by its leaf
    interval: 1m
    input_series:
      - {series: coppice_preemption_enabled, values: 1x45 0x10}
      - {series: 'coppice_queue_info{pool="p",queue="a",leaf="false"}', values: 1x55}
      - {series: 'coppice_queue_info{pool="p",queue="a.b",leaf="true"}', values: 1x55}
      - {series: 'coppice_queue_longest_claim_seconds{pool="p",queue="a"}', values: 0+60x55}
      - {series: 'coppice_queue_longest_claim_seconds{pool="p",queue="a.b"}', values: 0+60x55}
    alert_rule_test:
      - {alertname: CoppiceGuaranteeNotMet, eval_time: 30m}
      - alertname: CoppiceGuaranteeNotMet
        eval_time: 40m
        exp_alerts:
          - exp_labels: {severity: warning, pool: p, queue: a.b}
            exp_annotations:
              summary: A job of a.b has had a claim in p for over 30 minutes; run coppice status.
      - {alertname: CoppiceGuaranteeNotMet, eval_time: 50m}

  - name: lost work is not counted again in a parent
    interval: 1m
    input_series:
      - {series: 'coppice_queue_info{pool="p",queue="a"}', values: 1x400}
      - {series: 'coppice_queue_info{pool="q",queue="a"}', values: 1x400}
      - {series: 'coppice_queue_info{pool="q",queue="a.b",parent="a"}', values: 1x400}
      - {series: 'coppice_queue_work_lost_seconds_total{pool="p",queue="a"}', values: 0+4x400}
      - {series: 'coppice_queue_work_lost_seconds_total{pool="q",queue="a"}', values: 0+2x400}
      - {series: 'coppice_queue_work_lost_seconds_total{pool="q",queue="a.b"}', values: 0+2x400}
    alert_rule_test:
      - alertname: CoppiceMuchWorkLost
        eval_time: 400m
        exp_alerts:
          - exp_labels: {severity: warning, pool: p}
            exp_annotations:
              summary: Preemption has wasted over 5% of p for six hours; consider BorrowMaxTime.

  - name: the plugins' time is summed over its tasks
    interval: 1m
    input_series:
      - {series: 'coppice_plugin_seconds_total{task="order"}', values: 0+10x60}
      - {series: 'coppice_plugin_seconds_total{task="reclaim"}', values: 0x30 0+10x30}
    alert_rule_test:
      - {alertname: CoppiceSlow, eval_time: 30m}
      - alertname: CoppiceSlow
        eval_time: 60m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: Coppice takes over a quarter of slurmctld's time.
