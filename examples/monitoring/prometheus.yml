# The rules and the dashboard take each job for one pipeline, and its instances for the copies.
# In Kubernetes, ../deploy/pod-monitor.yaml arranges that.
global:
  scrape_interval: 15s
rule_files: [alerts.yml]

scrape_configs:
  - job_name: orders-sink
    static_configs:
      - targets: ["127.0.0.1:9464"]
