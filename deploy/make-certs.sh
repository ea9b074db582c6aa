#!/usr/bin/env bash
# Makes a private CA, unless there is one, and a broker certificate for the given host names or
# addresses. They go to TLS_DIR (deploy/tls); workers need only ca.pem.
set -euo pipefail
if [ $# = 0 ]; then
    echo "usage: $0 HOST_NAME_OR_ADDRESS..." >&2
    exit 2
fi
names=
for host in "$@"; do
    if [[ $host =~ ^[0-9.]+$ || $host == *:* ]]; then names+=",IP:$host"; else names+=",DNS:$host"; fi
done

dir=${TLS_DIR:-$(dirname "$0")/tls}
# The broker's user must be able to read its key, so it is this folder that keeps others out.
install -d -m 700 "$dir"
install -d -m 755 "$dir/broker"
cd "$dir"
issue() { openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes "$@"; }
if [ ! -e ca-key.pem ]; then
    issue -days 3650 -subj '/CN=Cake Arena CA' -keyout ca-key.pem -out ca.pem
fi
issue -days 825 -subj '/CN=Cake Arena broker' -keyout broker/key.pem -out broker/cert.pem \
    -CA ca.pem -CAkey ca-key.pem -addext "subjectAltName=${names#,}" \
    -addext basicConstraints=critical,CA:FALSE -addext extendedKeyUsage=serverAuth
cp ca.pem broker/
chmod 644 ca.pem broker/*.pem
echo "Give $dir/ca.pem to each worker as --broker-ca."
