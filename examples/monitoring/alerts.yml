# Prometheus rules for kspec pipelines, each of which is a job. After a change, run:
#   promtool test rules alerts_test.yml
groups:
  - name: kspec
    rules:
      # A pipeline that is retired on purpose needs a silence for these 6 hours.
      - alert: KspecStopped
        expr: |
          group by (job) (max_over_time(kspec_build_info[6h]))
            unless group by (job) (kspec_build_info)
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "No copy of {{ $labels.job }} is running"
          description: The last lines of its log say why it stopped.

      # One that stops at the same record again and again may answer a scrape now and then.
      - alert: KspecKeepsStopping
        expr: |
          avg_over_time(up[15m]) < 0.5
            and on (job, instance) max_over_time(kspec_build_info[15m])
            and on (job, instance) changes(up[15m]) > 3
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.job }} keeps stopping on {{ $labels.instance }}"
          description: The last lines of its log say why it stopped.

      - alert: KspecNotReady
        expr: kspec_ready == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.job }} cannot write on {{ $labels.instance }}"
          description: The log names the service that is down, or what it waits for.

      # The other waits make a copy not ready.
      - alert: KspecHeldBack
        expr: kspec_wait_seconds{for="records"} > 300
        labels: {severity: warning}
        annotations:
          summary: "An open Kafka transaction holds {{ $labels.job }} back"
          description: The log names the partition.

      - alert: KspecFallingBehind
        expr: |
          sum by (job) (kspec_lag_offsets) > 10000
            and sum by (job) (kspec_lag_offsets) > sum by (job) (kspec_lag_offsets offset 10m)
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "The lag of {{ $labels.job }} keeps growing"
          description: If the sink is busy all the time, it is the limit. Otherwise add workers.

      - alert: KspecReplicaLate
        expr: max by (job) (kspec_source_delay_seconds) > 300
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.job }} is over 5 minutes behind its source"
          description: The log says if it waits for an event.

      # increase() alone would miss the records that a copy met before its first scrape.
      - alert: KspecBadRecords
        expr: |
          sum by (job) (increase(kspec_errors_total{class="bad_record"}[1h])) > 0
            or sum by (job) (
              kspec_errors_total{class="bad_record"}
                unless kspec_errors_total{class="bad_record"} offset 1h
            ) > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.job }} has set bad records aside"
          description: kspec letters lists the dead letters by cause. Skipped records are in the log.

      - alert: KspecSchemaRefused
        expr: sum by (job) (increase(kspec_compilations_total{result="failed"}[1h])) > 0
        labels: {severity: warning}
        annotations:
          summary: "A new schema does not fit {{ $labels.job }}"
          description: kspec check --target says how to mend the spec.

      - alert: KspecKeepsLosingPartitions
        expr: sum by (job) (increase(kspec_errors_total{class="fenced"}[10m])) > 5
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "The copies of {{ $labels.job }} keep fencing each other"
          description: They keep losing the group, or another pipeline has the same one.
