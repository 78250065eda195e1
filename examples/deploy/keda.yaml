# Scales the deployment of kubernetes.yaml on its consumer group's lag. Remove `replicas` there.
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: orders-sink
spec:
  scaleTargetRef: {name: orders-sink}
  minReplicaCount: 1
  # Each copy has connections to the database, so this is as many as that has room for. KEDA also
  # starts no more than there are partitions.
  maxReplicaCount: 6
  advanced:
    horizontalPodAutoscalerConfig:
      behavior:
        # Each change is a rebalance, and the lag is gone as soon as there are enough copies.
        scaleDown:
          stabilizationWindowSeconds: 900
          policies: [{type: Pods, value: 1, periodSeconds: 300}]
  triggers:
    - type: kafka
      metadata:
        bootstrapServers: kafka:9092
        consumerGroup: kspec-orders # source.group, by default kspec-<name>
        topic: orders
        lagThreshold: "100000" # for each copy
        offsetResetPolicy: earliest # as source.start
        # While the database is down no offset moves, and more copies would not help.
        excludePersistentLag: "true"
