#!/usr/bin/env bash
# Builds stand-ins for the official images from Debian's packages and the local Rust toolchain, so
# that the real Dockerfile and compose file can run where no image can be pulled:
# cake-stand-in/{debian,python,rabbitmq,prometheus,rust}. Each is kept until its inputs change.
set -euo pipefail
cd "$(dirname "$0")/../.."
. tests/scripts/tools.sh

work=$(mktemp -d)
trap 'as_root rm -rf --one-file-system "$work"' EXIT
root=$work/root

is_current() {
    [ "$(docker image inspect --format '{{.Config.Labels.inputs}}' "cake-stand-in/$1" 2>/dev/null)" = "$2" ]
}

import_root() {
    as_root tar -C "$root" -c --exclude=./var/cache/apt --exclude=./var/lib/apt/lists \
        --exclude=./usr/share/doc --exclude=./usr/share/locale . |
        docker import --change "LABEL inputs=$2" - "cake-stand-in/$1" >/dev/null
}

add_packages() {
    as_root chroot "$root" env DEBIAN_FRONTEND=noninteractive apt-get install -qq \
        --no-install-recommends -o Dpkg::Options::=--force-unsafe-io "$@" >"$work/apt.log" 2>&1 ||
        { cat "$work/apt.log" >&2; return 1; }
}

build_from_debian() {
    need_packages /usr/sbin/debootstrap:debootstrap
    as_root debootstrap --variant=minbase bookworm "$root" >/dev/null
    import_root debian "$1"
    printf '#!/bin/sh\nexit 101\n' | as_root install -m 755 /dev/stdin "$root/usr/sbin/policy-rc.d"
    as_root cp /etc/hosts "$root/etc/hosts"
    as_root chroot "$root" apt-get update -qq
    add_packages python3-minimal libpython3-stdlib
    import_root python "$1"
    add_packages rabbitmq-server prometheus gcc libc6-dev ca-certificates
    import_root services "$1"
}

# Builds image NAME on top of the services image; the rest of the Dockerfile comes from stdin.
derive() {
    mkdir -p "$work/$1"
    { echo 'FROM cake-stand-in/services'; cat; } >"$work/$1/Dockerfile"
    docker build --quiet --network none --tag "cake-stand-in/$1" "$work/$1" >/dev/null
}

build_rust() {
    local sysroot
    sysroot=$(rustc --print sysroot)
    mkdir -p "$work/rust/toolchain/bin"
    cp "$sysroot"/bin/{cargo,rustc} "$work/rust/toolchain/bin"
    cp -r "$sysroot/lib" "$work/rust/toolchain"
    cargo vendor --locked --quiet "$work/rust/vendor" >/dev/null
    # Optimising only the engines halves the longest step of the test, and changes no result.
    cat >"$work/rust/config.toml" <<END
source.crates-io.replace-with = "vendor"
source.vendor.directory = "/vendor"
profile.release.opt-level = 0
profile.release.package.cake-game.opt-level = 2
END
    derive rust <<END
COPY toolchain /usr/local
COPY vendor /vendor
COPY config.toml /root/.cargo/
LABEL inputs=$1
END
}

export DOCKER_BUILDKIT=${DOCKER_BUILDKIT:-0}
inputs=$(declare -f build_from_debian import_root | sha256sum | cut -c 1-16)
is_current services "$inputs" || build_from_debian "$inputs"

# The users, paths and commands are those of the official images.
derive rabbitmq <<'END'
RUN install -d /etc/rabbitmq/conf.d && rm -rf /var/lib/rabbitmq/.erlang.cookie /var/lib/rabbitmq/mnesia
ENV PATH=/usr/lib/rabbitmq/bin:/usr/sbin:/usr/bin HOME=/var/lib/rabbitmq RABBITMQ_LOGS=- LANG=C.UTF-8
USER rabbitmq
CMD ["rabbitmq-server"]
END
derive prometheus <<'END'
RUN install -d -o nobody /prometheus
USER nobody
ENTRYPOINT ["prometheus"]
CMD ["--config.file=/etc/prometheus/prometheus.yml", "--storage.tsdb.path=/prometheus"]
END

# Only the checksums of the lock file say which crates there are to vendor.
inputs=$({ echo "$inputs"; declare -f build_rust; rustc --version; grep ^checksum Cargo.lock; } | sha256sum | cut -c 1-16)
is_current rust "$inputs" || build_rust "$inputs"
