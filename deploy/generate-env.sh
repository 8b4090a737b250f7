#!/bin/sh
# Writes new secrets to .env, which only its owner can read. It never overwrites one: a database depends on it.
set -eu
cd "$(dirname "$0")/.."
if [ -e .env ]; then
  echo ".env exists, and is left as it is." >&2
  exit 1
fi

master_key=$(openssl rand -base64 32)
secret() { openssl rand -hex 24; }
umask 077
cat >.env <<END
MASTER_KEY=$master_key
RAILCLERK_API_KEY=$(secret)
METRICS_TOKEN=$(secret)
POSTGRES_PASSWORD=$(secret)
GRAFANA_PASSWORD=$(secret)
END
echo "Wrote .env. Keep a copy apart from your backups: their credentials open only with its MASTER_KEY."
