# For `promtool test rules`. In `values`, 1x10 repeats a sample, and 0+60x10 counts up.
rule_files: [alerts.yml]
evaluation_interval: 1m

tests:
  - name: a copy is replaced, and later the last one goes
    interval: 1m
    input_series:
      - series: 'kspec_build_info{job="orders", instance="a"}'
        values: 1x10 stale
      - series: 'kspec_build_info{job="orders", instance="b"}'
        values: _x10 1x20 stale
    alert_rule_test:
      - {alertname: KspecStopped, eval_time: 25m, exp_alerts: []}
      - alertname: KspecStopped
        eval_time: 40m
        exp_alerts:
          - exp_labels: {job: orders, severity: critical}
            exp_annotations:
              summary: No copy of orders is running
              description: The last lines of its log say why it stopped.

  - name: one copy crashes again and again, and another restarts once
    interval: 1m
    input_series:
      - series: 'up{job="orders", instance="a"}'
        values: 1 0 0 0 1 0 0 0 1 0 0 0 1 0 0 0
      - series: 'kspec_build_info{job="orders", instance="a"}'
        values: 1 stale _x2 1 stale _x2 1 stale _x2 1 stale
      - series: 'up{job="orders", instance="b"}'
        values: 1x5 0 1x10
      - series: 'kspec_build_info{job="orders", instance="b"}'
        values: 1x5 stale 1x10
    alert_rule_test:
      - alertname: KspecKeepsStopping
        eval_time: 15m
        exp_alerts:
          - exp_labels: {job: orders, instance: a, severity: critical}
            exp_annotations:
              summary: orders keeps stopping on a
              description: The last lines of its log say why it stopped.

  - name: a short outage, and then a long one
    interval: 1m
    input_series:
      - series: 'kspec_ready{job="orders", instance="a"}'
        values: 1 0 0 1x5 0x20
    alert_rule_test:
      - {alertname: KspecNotReady, eval_time: 7m, exp_alerts: []}
      - alertname: KspecNotReady
        eval_time: 20m
        exp_alerts:
          - exp_labels: {job: orders, instance: a, severity: critical}
            exp_annotations:
              summary: orders cannot write on a
              description: The log names the service that is down, or what it waits for.

  - name: a producer's transaction stays open
    interval: 1m
    input_series:
      - series: 'kspec_wait_seconds{job="orders", instance="a", for="records"}'
        values: 0+60x10
    alert_rule_test:
      - {alertname: KspecHeldBack, eval_time: 4m, exp_alerts: []}
      - alertname: KspecHeldBack
        eval_time: 8m
        exp_alerts:
          - exp_labels: {job: orders, instance: a, for: records, severity: warning}
            exp_annotations:
              summary: An open Kafka transaction holds orders back
              description: The log names the partition.

  - name: one lag grows, and another pipeline works off a backlog
    interval: 1m
    input_series:
      - series: 'kspec_lag_offsets{job="orders", instance="a", topic="orders", partition="0"}'
        values: 0+1000x60
      - series: 'kspec_lag_offsets{job="visits", instance="c", topic="visits", partition="0"}'
        values: 900000-1000x60
    alert_rule_test:
      - {alertname: KspecFallingBehind, eval_time: 20m, exp_alerts: []}
      - alertname: KspecFallingBehind
        eval_time: 40m
        exp_alerts:
          - exp_labels: {job: orders, severity: warning}
            exp_annotations:
              summary: The lag of orders keeps growing
              description: If the sink is busy all the time, it is the limit. Otherwise add workers.

  - name: a replica waits
    interval: 1m
    input_series:
      - series: 'kspec_source_delay_seconds{job="orders", instance="a"}'
        values: 0+60x30
    alert_rule_test:
      - {alertname: KspecReplicaLate, eval_time: 10m, exp_alerts: []}
      - alertname: KspecReplicaLate
        eval_time: 20m
        exp_alerts:
          - exp_labels: {job: orders, severity: warning}
            exp_annotations:
              summary: orders is over 5 minutes behind its source
              description: The log says if it waits for an event.

  - name: a bad record comes after two hours
    interval: 1m
    input_series:
      - series: 'kspec_errors_total{job="orders", instance="a", class="bad_record"}'
        values: 0x120 1x120
    alert_rule_test:
      - {alertname: KspecBadRecords, eval_time: 100m, exp_alerts: []}
      - alertname: KspecBadRecords
        eval_time: 130m
        exp_alerts:
          - exp_labels: {job: orders, severity: warning}
            exp_annotations:
              summary: orders has set bad records aside
              description: kspec letters lists the dead letters by cause. Skipped records are in the log.
      - {alertname: KspecBadRecords, eval_time: 200m, exp_alerts: []}

  - name: bad records come before the first scrape
    interval: 1m
    input_series:
      - series: 'kspec_errors_total{job="orders", instance="a", class="bad_record"}'
        values: 3x120
    alert_rule_test:
      - alertname: KspecBadRecords
        eval_time: 5m
        exp_alerts:
          - exp_labels: {job: orders, severity: warning}
            exp_annotations:
              summary: orders has set bad records aside
              description: kspec letters lists the dead letters by cause. Skipped records are in the log.
      - {alertname: KspecBadRecords, eval_time: 100m, exp_alerts: []}

  - name: a schema is refused
    interval: 1m
    input_series:
      - series: 'kspec_compilations_total{job="orders", instance="a", result="failed"}'
        values: 0x10 1x10
    alert_rule_test:
      - {alertname: KspecSchemaRefused, eval_time: 5m, exp_alerts: []}
      - alertname: KspecSchemaRefused
        eval_time: 15m
        exp_alerts:
          - exp_labels: {job: orders, severity: warning}
            exp_annotations:
              summary: A new schema does not fit orders
              description: kspec check --target says how to mend the spec.

  - name: a deploy fences a few times, and later the fencing does not end
    interval: 1m
    input_series:
      - series: 'kspec_errors_total{job="orders", instance="a", class="fenced"}'
        values: 0 8x30 8+1x40
    alert_rule_test:
      - {alertname: KspecKeepsLosingPartitions, eval_time: 25m, exp_alerts: []}
      - alertname: KspecKeepsLosingPartitions
        eval_time: 65m
        exp_alerts:
          - exp_labels: {job: orders, severity: warning}
            exp_annotations:
              summary: The copies of orders keep fencing each other
              description: They keep losing the group, or another pipeline has the same one.
