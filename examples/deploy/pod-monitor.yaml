# Has the Prometheus operator scrape the copies of kubernetes.yaml, as the job orders-sink.
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: orders-sink
spec:
  jobLabel: app
  selector:
    matchLabels: {app: orders-sink}
  podMetricsEndpoints:
    - port: metrics
