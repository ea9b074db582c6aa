apiVersion: 1
providers:
  - name: Cake Arena
    folder: Cake Arena
    type: file
    options:
      path: /etc/grafana/dashboards
