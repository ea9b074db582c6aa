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

# Only commands that OpenSSL 1.1 has too, and no defaults from the system's openssl.cnf.
config() {
    cat <<END
[req]
distinguished_name = subject
[subject]
[authority]
basicConstraints = critical, CA:TRUE
keyUsage = critical, keyCertSign
subjectKeyIdentifier = hash
[broker]
basicConstraints = critical, CA:FALSE
extendedKeyUsage = serverAuth
authorityKeyIdentifier = keyid
subjectAltName = ${names#,}
END
}
new_key() { openssl ecparam -name prime256v1 -genkey -noout -out "$1"; }

umask 077
config >openssl.cnf
if [ ! -e ca.pem ]; then
    new_key ca-key.pem
    openssl req -config openssl.cnf -new -x509 -extensions authority -sha256 -days 3650 \
        -subj '/CN=Cake Arena CA' -key ca-key.pem -out ca.pem
fi
# The broker's files are replaced only once the new ones are whole.
new_key key.pem
openssl req -config openssl.cnf -new -subj '/CN=Cake Arena broker' -key key.pem |
    openssl x509 -req -extfile openssl.cnf -extensions broker -sha256 -days 825 \
        -CA ca.pem -CAkey ca-key.pem -set_serial "0x$(openssl rand -hex 16)" -out cert.pem
chmod 644 ca.pem cert.pem key.pem
mv cert.pem key.pem broker/
cp -p ca.pem broker/
rm openssl.cnf
echo "Give $dir/ca.pem to each worker as --broker-ca."
