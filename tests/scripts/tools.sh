# shellcheck shell=bash
# Installs what the tests and checks need, where it is missing. Sourced from the repository's root.

export CAKE_TOOLS=${CAKE_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/cake-arena}
mkdir -p "$CAKE_TOOLS"

as_root() {
    if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

# Debian starts and enables a server when it is installed. The tests run private ones instead.
install_without_services() {
    local policy=/usr/sbin/policy-rc.d
    (
        if [ ! -e "$policy" ]; then
            trap 'as_root rm -f "$policy"' EXIT
            printf '#!/bin/sh\nexit 101\n' | as_root install -m 755 /dev/stdin "$policy"
        fi
        as_root env DEBIAN_FRONTEND=noninteractive \
            apt-get install -qq --no-install-recommends "$@" >/dev/null
    )
}

enabled_services() {
    if command -v systemctl >/dev/null; then
        systemctl --root=/ list-unit-files --state=enabled --no-legend \
            'rabbitmq-server.*' 'epmd.*' 'prometheus.*' | cut -d ' ' -f 1 | sort || true
    fi
}

# Takes pairs of PROGRAM:PACKAGE, where PROGRAM is a command or an absolute path.
need_packages() {
    local pair missing=() enabled
    for pair in "$@"; do
        if ! command -v "${pair%:*}" >/dev/null && [ ! -e "${pair%:*}" ]; then
            missing+=("${pair#*:}")
        fi
    done
    [ ${#missing[@]} -gt 0 ] || return 0
    if ! command -v apt-get >/dev/null; then
        echo "Install what Debian calls ${missing[*]}, then run this again." >&2
        return 1
    fi
    echo "Installing ${missing[*]}"
    enabled=$(enabled_services)
    # One unreachable source must not stop an install from the others.
    as_root apt-get update -qq 2>/dev/null || true
    install_without_services "${missing[@]}"
    for unit in $(comm -13 <(echo "$enabled") <(enabled_services)); do
        as_root systemctl --root=/ disable --quiet "$unit"
    done
}

need_python_tools() {
    local venv=$CAKE_TOOLS/venv wanted=tests/scripts/requirements.txt
    if cmp -s "$wanted" "$venv/requirements.txt"; then return; fi
    python3 -c 'import ensurepip' 2>/dev/null || need_packages ensurepip:python3-venv
    echo "Installing Python tools in $venv"
    python3 -m venv --clear "$venv"
    "$venv/bin/pip" install --quiet --requirement "$wanted"
    cp "$wanted" "$venv/requirements.txt"
}

# The tests start Python thousands of times. This one has no packages and no version manager's shim,
# so it starts in a fraction of the time.
need_bare_python() {
    [ -x "$CAKE_TOOLS/bare-python/bin/python3" ] ||
        python3 -m venv --clear --without-pip "$CAKE_TOOLS/bare-python"
}

# Installs conda-forge's packages in $CAKE_TOOLS/NAME. Takes NAME SPEC...
need_conda() {
    local prefix=$CAKE_TOOLS/$1 conda
    shift
    [ ! -e "$prefix/installed" ] || return 0
    if ! conda=$(command -v micromamba || command -v mamba || command -v conda); then
        echo "To get $* from conda-forge, install micromamba, mamba or conda." >&2
        return 1
    fi
    echo "Installing $* in $prefix"
    rm -rf "$prefix"
    "$conda" create --yes --quiet --prefix "$prefix" --override-channels -c conda-forge "$@" \
        >/dev/null && touch "$prefix/installed"
}

need_rabbitmq_4() {
    need_conda rabbitmq-4 'rabbitmq-server>=4,<5'
}

# A control plane and Helm; and for the stand-in kubelet, namespaces and the chart's broker.
need_kubernetes() {
    need_conda kubernetes kubernetes-server=1.34 etcd kubernetes-helm=4 bubblewrap
    need_rabbitmq_4
}

# Where Docker lacks the compose plugin, gives it conda-forge's, in a configuration folder of ours.
need_compose() {
    if docker compose version >/dev/null 2>&1; then return; fi
    need_conda docker-compose 'docker-compose>=5'
    mkdir -p "$CAKE_TOOLS/docker/cli-plugins"
    ln -sf "$CAKE_TOOLS/docker-compose/bin/docker-compose" "$CAKE_TOOLS/docker/cli-plugins"
    DOCKER_HOST=$(docker context inspect --format '{{.Endpoints.docker.Host}}')
    export DOCKER_HOST DOCKER_CONFIG=$CAKE_TOOLS/docker
}

# Builds the Python package, and names its wheel in CAKE_WHEEL. The arguments go to maturin.
build_wheel() {
    local folder=${CARGO_TARGET_DIR:-$PWD/target}/wheel
    rm -rf "$folder"
    "$CAKE_TOOLS/venv/bin/maturin" build --manifest-path python/Cargo.toml --out "$folder" \
        --compatibility linux --compression-method stored "$@"
    CAKE_WHEEL=$(realpath "$folder"/*.whl)
    export CAKE_WHEEL
}

need_test_tools() {
    need_packages /usr/lib/rabbitmq/bin/rabbitmq-server:rabbitmq-server \
        prometheus:prometheus promtool:prometheus chromium:chromium \
        /usr/share/fonts/truetype/dejavu:fonts-dejavu-core python3:python3 openssl:openssl \
        node:nodejs javac:default-jdk-headless bindfs:bindfs \
        clang:clang wasm-ld:lld g++:g++ curl:curl git:git /usr/lib/wasm32-wasi/libc.a:wasi-libc \
        /usr/share/doc/libclang-rt-dev-wasm32:libclang-rt-dev-wasm32 \
        /usr/lib/wasm32-wasi/libc++.a:libc++-dev-wasm32
    need_python_tools
    need_bare_python
    # The test of workers of two versions says aloud if it cannot run.
    need_conda python-3.9 python=3.9 || true
}
