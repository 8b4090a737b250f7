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
    # These are the services of docker-compose.yml; elsewhere, name your own or use static_configs.
    dns_sd_configs:
      - { names: [api, worker], type: A, port: 3000 }
