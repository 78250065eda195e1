# In place of keda.yaml, where KEDA has no login for the brokers: scales on the copies' own metrics,
# as pod-monitor.yaml collects them.
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: orders-sink
spec:
  scaleTargetRef: {name: orders-sink}
  minReplicaCount: 1 # without a copy, nothing would report the lag
  maxReplicaCount: 6 # no more than there are partitions
  advanced:
    horizontalPodAutoscalerConfig:
      behavior:
        scaleDown:
          stabilizationWindowSeconds: 900
          policies: [{type: Pods, value: 1, periodSeconds: 300}]
  triggers:
    - type: prometheus
      metadata:
        serverAddress: http://prometheus:9090
        # The lag of a copy that waits for its database does not count, as more would not help.
        query: sum(kspec_lag_offsets{job="orders-sink"} and on (job, instance) kspec_ready == 1)
        threshold: "100000" # for each copy
        ignoreNullValues: "false" # with no answer, the copies stay as they are
