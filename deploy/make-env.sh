#!/usr/bin/env bash
# Writes deploy/.env, which compose reads, with new random passwords.
set -euo pipefail
file=$(dirname "$0")/.env
if [ -e "$file" ]; then
    echo "$file exists already, and the broker's volume may depend on its password: kept." >&2
    exit 0
fi

# Hexadecimal, so that it needs no escaping in a URL.
password() { od -An -N16 -tx1 /dev/urandom | tr -d ' \n'; }
umask 077
cat >"$file" <<END
COMPOSE_PROJECT_NAME=cake-arena
CAKE_BROKER_PASSWORD=$(password)
GRAFANA_PASSWORD=$(password)
END
echo "Wrote $file"
