global:
  scrape_interval: 30s
  evaluation_interval: 30s

rule_files: [rules.yml]

scrape_configs:
  - job_name: railclerk
    authorization:
      # Holds the gateway's METRICS_TOKEN.
      credentials_file: /run/secrets/metrics_token
    # Every API and worker process, since each counts its own calls.
    static_configs:
      - targets: ['127.0.0.1:3000']
