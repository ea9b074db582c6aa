global:
  scrape_interval: 5s
  evaluation_interval: 5s

rule_files: [alerts.yml]

scrape_configs:
  # Compose's DNS gives one address for each running worker.
  - job_name: worker
    dns_sd_configs:
      - names: [worker]
        type: A
        port: 9464
        refresh_interval: 5s

  - job_name: coordinator
    static_configs:
      - targets: ["coordinator:9464"]

  - job_name: broker
    metrics_path: /metrics/per-object
    static_configs:
      - targets: ["broker:15692"]
    # The series of each connection and channel would grow with the number of workers.
    metric_relabel_configs:
      - source_labels: [__name__]
        regex: rabbitmq_(queue_messages.*|queue_consumers|alarms_.*|build_info)
        action: keep
      - source_labels: [channel]
        regex: .+
        action: drop
