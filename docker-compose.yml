# Run deploy/generate-env.sh once, then `docker compose up -d --build`. See docs/operating.md.

x-container: &container
  build:
    context: .
    args: [RULES_FROM]
  init: true
  restart: unless-stopped
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ['no-new-privileges:true']

x-gateway: &gateway
  <<: *container
  # Any setting can be added to this file.
  env_file: .env
  environment:
    DATABASE_URL: postgres://railclerk:${POSTGRES_PASSWORD:?run deploy/generate-env.sh}@postgres/railclerk
    MASTER_KEY: ${MASTER_KEY:?run deploy/generate-env.sh}
    RAILCLERK_API_KEY: ${RAILCLERK_API_KEY:?run deploy/generate-env.sh}
    SANDBOX_URL: http://sandbox:3000
    # The health check and the other services count on these, whatever .env says.
    HOST: 0.0.0.0
    PORT: 3000
    RULES_FROM: /rules
  depends_on:
    postgres: { condition: service_healthy }
    sandbox: { condition: service_started }

services:
  postgres:
    image: postgres:15-bookworm
    restart: unless-stopped
    command: [postgres, -c, max_connections=300]
    environment:
      POSTGRES_USER: railclerk
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?run deploy/generate-env.sh}
    volumes: ['postgres:/var/lib/postgresql/data']
    shm_size: 256m
    stop_grace_period: 1m
    healthcheck:
      # Over TCP, because the server that sets up a new volume answers on its socket.
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, railclerk]
      interval: 5s
      start_period: 1m

  api:
    <<: *gateway
    command: [serve, --role, api]
    ports: ['${PUBLISH:-127.0.0.1:3000}:3000']
    stop_grace_period: 90s

  worker:
    <<: *gateway
    command: [serve, --role, worker]
    deploy: { replicas: 2 }
    # The slowest call to a rail may take five minutes.
    stop_grace_period: 6m

  # Never published: it takes orders from anyone.
  sandbox:
    <<: *container
    command: [sandbox]
    environment:
      RAILCLERK_PLUGINS: ${RAILCLERK_PLUGINS:-}
    volumes: ['sandbox:/data']

  prometheus:
    image: prom/prometheus:v2.53.0
    profiles: [monitoring]
    restart: unless-stopped
    # Prometheus reads a token only from a file.
    entrypoint: [sh, -c]
    command:
      - >-
        printf %s "$$METRICS_TOKEN" > /run/secrets/metrics_token &&
        exec prometheus --config.file=/etc/prometheus/prometheus.yml --storage.tsdb.path=/prometheus
    environment:
      METRICS_TOKEN: ${METRICS_TOKEN:?run deploy/generate-env.sh}
    tmpfs: ['/run/secrets:mode=1777']
    volumes: ['./deploy/prometheus:/etc/prometheus:ro', 'prometheus:/prometheus']
    healthcheck:
      test: [CMD, wget, -q, --spider, 'http://127.0.0.1:9090/-/ready']

  grafana:
    image: grafana/grafana:11.1.0
    profiles: [monitoring]
    restart: unless-stopped
    environment:
      GF_SECURITY_ADMIN_PASSWORD: ${GRAFANA_PASSWORD:?run deploy/generate-env.sh}
      GF_ANALYTICS_REPORTING_ENABLED: 'false'
    ports: ['127.0.0.1:3001:3000']
    volumes:
      - ./deploy/grafana/provisioning:/etc/grafana/provisioning:ro
      - ./deploy/grafana/railclerk.json:/etc/grafana/dashboards/railclerk.json:ro
      - grafana:/var/lib/grafana
    healthcheck:
      test: [CMD, wget, -q, --spider, 'http://127.0.0.1:3000/api/health']
    depends_on: [prometheus]

volumes:
  postgres:
  sandbox:
  prometheus:
  grafana:
