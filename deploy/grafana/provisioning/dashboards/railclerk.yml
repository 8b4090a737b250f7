apiVersion: 1
providers:
  - name: Railclerk
    type: file
    options: { path: /etc/grafana/dashboards }
