# Runs the image that the Dockerfile makes. First:
#   kubectl create secret generic orders-sink --from-literal=DATABASE_URL=postgresql://...
apiVersion: apps/v1
kind: Deployment
metadata:
  name: orders-sink
spec:
  # The copies share the partitions out, so more of them than partitions would be idle. Old and new
  # ones can overlap in a rolling update: a partition's new owner fences the last.
  replicas: 2
  selector:
    matchLabels: {app: orders-sink}
  template:
    metadata:
      labels: {app: orders-sink}
      annotations: {prometheus.io/scrape: "true", prometheus.io/port: "9464"}
    spec:
      automountServiceAccountToken: false
      containers:
        - name: sink
          image: registry.example.com/orders:1
          args: [--log-format, json]
          env:
            - {name: KAFKA_BROKERS, value: "kafka:9092"}
          envFrom:
            - secretRef: {name: orders-sink}
          ports:
            - {name: metrics, containerPort: 9464}
          livenessProbe:
            httpGet: {path: /healthz, port: metrics}
          readinessProbe:
            httpGet: {path: /readyz, port: metrics}
          resources:
            requests: {cpu: 250m, memory: 128Mi}
            limits: {memory: 256Mi}
          securityContext:
            runAsNonRoot: true
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
            seccompProfile: {type: RuntimeDefault}
