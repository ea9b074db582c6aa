#!/bin/bash
# Asks the container's main process for /healthz, with nothing but bash. A command without
# --metrics-addr, such as a one-off `submit`, has nothing to ask and is healthy while it runs.
set -eu
[[ $(tr '\0' ' ' </proc/1/cmdline) =~ --metrics-addr[\ =]([^ ]*):([0-9]+) ]] || exit 0
host=$(tr -d '[]' <<<"${BASH_REMATCH[1]}") port=${BASH_REMATCH[2]}
exec 3<>"/dev/tcp/${host/#0.0.0.0/127.0.0.1}/$port"
printf 'GET /healthz HTTP/1.0\r\n\r\n' >&3
read -r _ status _ <&3
[ "$status" = 200 ]
