# Prometheus alert rules for the metrics of "coppice metrics".
groups:
  - name: coppice
    rules:
      - alert: CoppiceMetricsStale
        expr: >-
          time() - coppice_status_timestamp_seconds > 300
          or absent(coppice_status_timestamp_seconds)
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Coppice's metrics are old or missing; check slurmctld and coppice-metrics.timer.

      - alert: CoppicePolicyDoesNotLoad
        expr: coppice_policy_errors > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: coppice.conf does not load, and the last good policy stands in; run coppice check.

      - alert: CoppicePreemptionNotInForce
        expr: >-
          coppice_preemption_enabled == 0
          and on (job, instance) coppice_policy_info{mode="Reclaim"}
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Mode is Reclaim, but slurm.conf lacks PreemptType=preempt/coppice.

      - alert: CoppiceGuaranteeNotMet
        expr: >-
          coppice_queue_longest_claim_seconds > 1800
          and on (job, instance, pool, queue) coppice_queue_info{leaf="true"}
          and on (job, instance) coppice_preemption_enabled == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: A job of {{ $labels.queue }} has had a claim in {{ $labels.pool }} for over 30 minutes; run coppice status.

      - alert: CoppiceMuchWorkLost
        expr: >-
          sum by (job, instance, pool) (
            rate(coppice_queue_work_lost_seconds_total[6h])
            and on (job, instance, pool, queue) coppice_queue_info{parent=""}
          ) > 0.05
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Preemption has wasted over 5% of {{ $labels.pool }} for six hours; consider BorrowMaxTime.

      - alert: CoppiceTotalsUnsaved
        expr: coppice_totals_unsaved == 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Coppice cannot write its totals; see slurmctld's log, and StateSaveLocation.

      - alert: CoppiceSlow
        expr: sum by (job, instance) (rate(coppice_plugin_seconds_total[10m])) > 0.25
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Coppice takes over a quarter of slurmctld's time.
